"""What every gRPC service shares."""

"""Packets to a video file in memory, which is all that DALI reads."""

import io
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import av
from av.container import OutputContainer

from roadmesh.v1 import records_pb2 as pb


def remux(first: pb.SegmentRecord, packets: Sequence[pb.Packet]) -> bytes:
    """Matroska. Of their times it keeps only the order, so that no timestamp can upset the muxer."""
    turns = {time_us: turn for turn, time_us in enumerate(sorted(packet.time_us for packet in packets))}
    file = io.BytesIO()
    with av.open(file, "w", "matroska") as container:
        stream = copying_stream(container, first)
        for index, packet in enumerate(packets):
            data: av.Packet[Any] = av.Packet(len(packet.data))
            data.update(packet.data)
            data.stream, data.time_base, data.is_keyframe = stream, Fraction(1, 25), packet.key_frame
            data.dts, data.pts = index, len(packets) + turns[packet.time_us]
            container.mux(data)
    return file.getvalue()


def copying_stream(container: OutputContainer, first: pb.SegmentRecord) -> Any:
    """One that takes the segment's packets as they are."""
    is_raw = first.codec == "rawvideo"
    if not (first.extradata or is_raw):  # PyAV then takes it from the first packet.
        return container.add_mux_stream(first.codec, 25, width=first.columns, height=first.rows)
    # Only a stream with a codec context takes extradata, and only a copy's encoder is not opened over it.
    with av.open(io.BytesIO(), "w", "null") as scratch:
        stream: Any = container.add_stream_from_template(scratch.add_stream(first.codec, 25))
    # On the copy, since a template that was never opened passes on none of these.
    stream.width, stream.height = first.columns, first.rows
    stream.codec_context.extradata = first.extradata or None
    if is_raw:
        stream.pix_fmt, stream.codec_context.codec_tag = first.pixel_format, first.codec_tag or "\0" * 4
    return stream

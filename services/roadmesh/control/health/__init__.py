"""What is wrong with a site's cameras, pace and disks, what to do about it, and the alerts that say so."""

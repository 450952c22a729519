"""Access to the user's machine: attachments, secret masking, checks and the sandbox."""

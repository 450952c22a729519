"""Throwaway copies of a workspace, in which steps run commands and make changes.

A copy's state is a value, a `Change` to the `Snapshot` of the person's folder. Reads and edits work
on that value. Only a command needs a `DiskCopy`, and the check always gets a new one.
"""

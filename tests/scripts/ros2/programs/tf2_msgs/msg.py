"""Stands in for tf2_msgs, which PyPI lacks: a TFMessage goes on the wire as a String of JSON."""

import json

from std_msgs.msg import String


class TFMessage(String):
    def __init__(self, transforms):
        super().__init__(data=json.dumps([_row(each) for each in transforms]))


def _row(stamped):
    p, q = stamped.transform.translation, stamped.transform.rotation
    return stamped.header.frame_id, stamped.child_frame_id, [p.x, p.y, p.z, q.x, q.y, q.z, q.w]


# The type support knows a message by these.
TFMessage.__module__, TFMessage.__name__ = String.__module__, String.__name__

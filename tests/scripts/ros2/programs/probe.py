"""A ROS node that a test directs. Each line of its input is a call, which it answers by a line."""

import array
import importlib
import json
import sys

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile

rclpy.init()
node = rclpy.create_node("probe")
executor = SingleThreadedExecutor()
executor.add_node(node)
publishers, clients = {}, {}


def class_of(name, folder="msg"):
    package, kind = name.split("/")
    return getattr(importlib.import_module(f"{package}.{folder}"), kind)


def filled(message, fields):
    for name, value in fields.items():
        if isinstance(value, dict):
            filled(getattr(message, name), value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            kind = message.get_fields_and_field_types()[name].removeprefix("sequence<")[:-1]
            setattr(message, name, [filled(class_of(kind)(), each) for each in value])
        else:
            setattr(message, name, value)
    return message


def plain(value):
    if isinstance(value, array.array | np.ndarray):
        return value.tolist()
    if isinstance(value, bytes):
        return value[0]
    return {name: getattr(value, name) for name in value.get_fields_and_field_types()}


def take(topic, kind, latched=False, patience=None):
    """Return a message that is published from now on, or None after `patience` seconds."""
    durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
    future = rclpy.Future()
    qos = QoSProfile(depth=1, durability=durability)
    subscription = node.create_subscription(class_of(kind), topic, future.set_result, qos)
    executor.spin_until_future_complete(future, patience)
    node.destroy_subscription(subscription)
    return future.result()


def publish(topic, kind, fields):
    if topic not in publishers:
        publishers[topic] = node.create_publisher(class_of(kind), topic, 1)
    while not publishers[topic].get_subscription_count():
        executor.spin_once(0.05)
    publishers[topic].publish(filled(class_of(kind)(), fields))


def call(service, kind, fields):
    kind = class_of(kind, "srv")
    client = clients[service] = clients.get(service) or node.create_client(kind, service)
    while True:  # an answer is lost if the server has not yet found this client
        client.wait_for_service()
        future = client.call_async(filled(kind.Request(), fields))
        executor.spin_until_future_complete(future, 5)
        if future.done():
            return future.result()


def count_publishers(topic):
    return node.count_publishers(topic)


for line in sys.stdin:
    name, *arguments = json.loads(line)
    print(json.dumps(globals()[name](*arguments), default=plain), flush=True)

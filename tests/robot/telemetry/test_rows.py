import numpy as np

from robot.process.ring import new_segment
from robot.telemetry.rows import CAPACITY, RowQueue, ring_size

SIZES = {"number": 1, "pair": 2}


def test_a_full_ring_drops_new_rows_and_keeps_the_order_around_its_end():
    with new_segment(ring_size(SIZES)) as segment:
        writer, reader = RowQueue(segment.fd, SIZES), RowQueue(segment.fd, SIZES)
    assert not len(reader.read())
    for number in range(CAPACITY + 15):
        writer.write([np.array([number], float).data, np.array([0.5, -number]).data])
        if number == CAPACITY + 4:
            assert reader.read(10)[:, 0].tolist() == list(range(10))
    rest = reader.read(2 * CAPACITY)
    expected = [*range(10, CAPACITY), *range(CAPACITY + 5, CAPACITY + 15)]
    assert rest[:, 0].tolist() == (-rest[:, reader.columns["pair"][1]]).tolist() == expected
    assert writer.dropped == 5 and not len(reader.read())

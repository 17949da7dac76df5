import pytest

from rocewatch.lab.fluid import Flow, simulate
from rocewatch.lab.topology import KB, Fabric, Shape
from rocewatch.lab.world import Run, World


def incast(short_messages):
    fabric = Fabric(Shape())
    target, senders = fabric.nics("leaf-1")[0], [fabric.nics("leaf-1")[1], fabric.nics("leaf-2")[0]]
    for sender in senders:
        sender.peer.xoff = 500 * KB
    return (
        fabric,
        target,
        senders,
        simulate([Flow(fabric.route(each, target), 1.0, short_messages) for each in senders]),
    )


def test_pauses_spread_back_hop_by_hop_and_the_origin_has_none():
    fabric, target, senders, activity = incast(short_messages=True)
    *upstream, origin = fabric.route(senders[1], target)
    assert [activity[port].rates["paused"] for port in upstream] == pytest.approx([0.5] * 3, abs=0.05)
    assert activity[origin].rates["pfc_received"] == activity[origin].rates["pfc_sent"] == 0
    assert activity[origin].rates["sent_bytes"] == pytest.approx(origin.speed)


def test_dcqcn_holds_long_flows_with_marks_and_no_pauses():
    _, target, senders, activity = incast(short_messages=False)
    assert activity[target.peer].rates["marked"] > 0
    assert all(activity[each].rates["cnp_received"] > 0 == activity[each].rates["paused"] for each in senders)


def test_counters_carry_on_when_the_scenario_changes():
    now = [0.0]
    world = World(Run.solve("healthy", Shape()), lambda: now[0])
    now[0] = 12.0
    before = world.counters(world.fabric.nics()[0])["sent_bytes"]
    assert before == pytest.approx(10 * 0.7 * 0.8 * 12.5e9)
    world.switch_to(Run.solve("storm", Shape()))
    now[0] = 22.0
    after = world.counters(world.fabric.nics()[0])
    assert after["sent_bytes"] == pytest.approx(before, rel=0.01)
    assert after["paused_microseconds"] == pytest.approx(10e6, rel=0.01)

"""One stuck NIC among 112, through real Prometheus and Alertmanager. The parsers are fed in this process."""

import asyncio
import contextlib
import time

import pytest
from aiohttp import web

from rocewatch.config.root import Config
from rocewatch.lab.children import Children, free_address
from rocewatch.lab.stack import Stack, start_alertmanager, start_analyzer, start_prometheus
from rocewatch.lab.topology import Shape
from rocewatch.lab.world import World
from tests.end_to_end.watched import SETTLE_SECONDS, Watched
from tests.triage.simulated import device_page, solved


@contextlib.asynccontextmanager
async def large_storm(folder, with_analyzer):
    lab, children = Watched(), Children(folder)
    world = World(solved("storm", Shape(hosts=14, leaves=4, spines=2)))
    lab.stack = Stack(world, children, None)

    async def metrics(request):
        return web.Response(body=device_page(world, request.query["target"], time.time), content_type="text/plain")

    async def webhook(request):
        lab.notifications.append(await request.json())
        return web.Response()

    application = web.Application(client_max_size=2**26)
    application.add_routes([web.get("/metrics", metrics), web.post("/webhook", webhook)])
    runner = web.AppRunner(application, shutdown_timeout=1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    here, prometheus = f"127.0.0.1:{runner.addresses[0][1]}", free_address()
    devices = [*world.fabric.hosts, *world.fabric.switches]
    targets = [{"targets": [here], "labels": {"__param_target": name, "instance": name}} for name in devices]
    try:
        if with_analyzer:
            targets.append({"targets": [start_analyzer(children, prometheus).address]})
        alertmanager = start_alertmanager(children, f"http://{here}/webhook")
        await alertmanager.wait_until_ready()
        jobs = [{"job_name": "rocewatch", "static_configs": targets}]
        await start_prometheus(children, prometheus, Config(), jobs, alertmanager).wait_until_ready()
        yield lab
    finally:
        await children.stop()
        await runner.cleanup()


@pytest.mark.parametrize("with_analyzer", [True, False])
async def test_a_stuck_nic_with_over_100_victims_is_one_page(program, tmp_path, with_analyzer):
    program("prometheus"), program("alertmanager")
    async with large_storm(tmp_path, with_analyzer) as lab:
        await lab.until(lab.pages)
        await asyncio.sleep(SETTLE_SECONDS if with_analyzer else SETTLE_SECONDS / 2)
        if with_analyzer:
            victims = await lab.query('last_over_time(roce_incident_victim{role="host", origin_port="npu3"}[5m])')
            assert len(victims) == 111
        assert len(await lab.query("max_over_time(roce:pfc_paused_by_peer:ratio[5m]) > 0.5")) >= 100
        await lab.assert_rules_are_healthy()
    [page] = lab.pages()
    [labels] = [alert["labels"] for alert in page["alerts"]]
    assert (labels["alertname"], labels["origin_device"], labels["origin_port"]) == ("RocePfcStorm", "node-b0", "npu3")

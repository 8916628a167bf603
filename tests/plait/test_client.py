import math

import pytest

import plait
from tests.stubs import CASA, HOUSE

EN_ES = {"source": "en", "target": "es"}


@pytest.fixture
async def server(stage):
    stub = await stage.stub()
    return await stage.server({"engines": {"a": stub.table()}, "server": {"http": "127.0.0.1:0"}})


@pytest.mark.parametrize(
    ("what", "options", "cause"),
    [
        ({"title": HOUSE}, {}, "not dict"),
        (HOUSE.encode(), {}, "not bytes"),
        ([HOUSE, math.nan], {}, "content 2 is float"),
        (HOUSE, {"glossary": "terms.tsv"}, "as Document"),
    ],
)
async def test_what_is_not_text_is_refused(server, what, options, cause):
    async with plait.AsyncClient(str(server.address)) as client:
        with pytest.raises(plait.InputError, match=cause):
            await client.translate(what, **EN_ES, **options)


async def test_a_lone_pair_is_not_taken_for_two_corrections(server):
    async with plait.AsyncClient(str(server.address)) as client:
        with pytest.raises(plait.InputError, match="list of"):
            await client.feedback(("No", "Sí"), **EN_ES)


async def test_an_infinite_timeout_is_none(server):
    async with plait.AsyncClient(str(server.address)) as client:
        assert (await client.translate(HOUSE, **EN_ES, timeout=math.inf)).text == CASA


async def test_a_wrong_kind_of_address_is_named(server):
    with pytest.raises(plait.ConfigError, match="HOST:PORT"):
        plait.Client(f"http://{server.address}")
    for address, tls, cause in [
        (server.http_address, None, "HTTP port"),
        (server.address, True, "not use TLS"),
    ]:
        async with plait.AsyncClient(str(address), tls=tls) as client:
            with pytest.raises(plait.EngineError, match=cause):
                await client.models()

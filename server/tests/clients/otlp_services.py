"""Two services, each with the official exporter: one calls the other, which writes a table."""

import os

from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanKind

URL = f"{os.environ['CATCHMENT_URL']}/v1/traces"
HEADERS = {"Authorization": f"Bearer {os.environ['CATCHMENT_TOKEN']}"}


def service(name, compression):
    provider = TracerProvider(resource=Resource({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(URL, headers=HEADERS, compression=compression)))
    return provider


web, orders = service("web", Compression.Gzip), service("orders", Compression.NoCompression)
database = {"db.system": "postgresql", "net.peer.name": "db", "net.peer.port": 5432, "db.name": "dw"}
for number in range(3):
    call = {"http.request.method": "PUT", "url.full": f"http://orders.internal/orders/{number}"}
    answer = {"http.method": "PUT", "http.route": "/orders/<id>"}
    insert = {**database, "db.statement": "INSERT INTO orders VALUES (%s)"}
    with (
        web.get_tracer("test").start_as_current_span("call", kind=SpanKind.CLIENT, attributes=call),
        orders.get_tracer("test").start_as_current_span("answer", kind=SpanKind.SERVER, attributes=answer),
    ):
        orders.get_tracer("test").start_span("insert", kind=SpanKind.CLIENT, attributes=insert).end()
orders.shutdown()
web.shutdown()

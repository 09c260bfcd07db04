"""Emits one event of each kind with the official client, configured from the environment."""

from datetime import UTC, datetime

from openlineage.client import OpenLineageClient
from openlineage.client import event_v2 as events
from openlineage.client.facet_v2 import column_lineage_dataset, documentation_dataset
from openlineage.client.uuid import generate_new_uuid

DATABASE = "postgres://db:5432"
NOW = datetime.now(UTC).isoformat()

client = OpenLineageClient()
run, job = events.Run(str(generate_new_uuid())), events.Job("etl", "make_totals")
amount = column_lineage_dataset.InputField(DATABASE, "dw.public.orders", "amount")
lineage = column_lineage_dataset.ColumnLineageDatasetFacet({"total": column_lineage_dataset.Fields([amount])})
orders = events.InputDataset(DATABASE, "dw.public.orders")
totals = events.OutputDataset(DATABASE, "dw.public.totals", facets={"columnLineage": lineage})
client.emit(events.RunEvent(eventType=events.RunState.START, eventTime=NOW, run=run, job=job, inputs=[orders]))
client.emit(events.RunEvent(eventType=events.RunState.COMPLETE, eventTime=NOW, run=run, job=job, outputs=[totals]))

client.emit(
    events.JobEvent(
        eventTime=NOW,
        job=events.Job("etl", "make_report"),
        inputs=[events.InputDataset(DATABASE, "dw.public.totals")],
        outputs=[events.OutputDataset(DATABASE, "dw.public.report")],
    )
)

about = {"documentation": documentation_dataset.DocumentationDatasetFacet("One row for each order.")}
described = events.StaticDataset(DATABASE, "dw.public.orders", facets=about)
client.emit(events.DatasetEvent(eventTime=NOW, dataset=described))

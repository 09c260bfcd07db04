"""Registers a data source and sends a table and a view over it, with ODD's own client and models."""

import os

from odd_models import models
from odd_models.api_client.v2.odd_api_client import Client
from oddrn_generator import PostgresqlGenerator

names = PostgresqlGenerator(host_settings="db", databases="dw", schemas="public")


def entity(kind, name, column, **blocks):
    oddrn = names.get_oddrn_by_path(f"{kind.lower()}s", name)
    number = models.DataSetFieldType(type=models.Type.TYPE_NUMBER, logical_type="numeric", is_nullable=True)
    field = models.DataSetField(oddrn=f"{oddrn}/columns/{column}", name=column, type=number)
    return models.DataEntity(oddrn=oddrn, name=name, type=kind, dataset=models.DataSet(field_list=[field]), **blocks)


client = Client(os.environ["CATCHMENT_URL"], os.environ["CATCHMENT_TOKEN"])
source = names.get_data_source_oddrn()
client.create_data_source(data_source_oddrn=source, data_source_name="Warehouse")
query = models.DataTransformer(inputs=[], outputs=[], sql="SELECT sum(amount) AS total FROM orders")
items = [entity("VIEW", "totals", "total", data_transformer=query), entity("TABLE", "orders", "amount")]
client.ingest_data_entity_list(data_entities=models.DataEntityList(data_source_oddrn=source, items=items))

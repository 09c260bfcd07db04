/** OpenLineage events, briefly. A table `t` is `dw.public.t` on `postgres://db:5432`. */

const dataset = (name: string): object => ({ namespace: "postgres://db:5432", name: `dw.public.${name}` });

export function table(name: string): string {
  return `mcp:dataset:(postgres,db:5432,dw.public.${name})`;
}

/** A run that has just made `output`, copying any `columns` from its first input. */
export function event(output: string, inputs: string[], columns: string[] = []): object {
  const copies = columns.map((field) => [field, { inputFields: [{ ...dataset(inputs[0]), field }] }]);
  const facets = { schema: { fields: columns.map((name) => ({ name })) }, columnLineage: { fields: Object.fromEntries(copies) } };
  return {
    eventType: "COMPLETE",
    eventTime: new Date().toISOString(),
    run: { runId: crypto.randomUUID() },
    job: { namespace: "etl", name: `make_${output}` },
    inputs: inputs.map(dataset),
    outputs: [{ ...dataset(output), facets: columns.length ? facets : {} }],
  };
}

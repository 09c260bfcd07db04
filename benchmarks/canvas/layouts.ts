/** Runs in the page: Catchment's layout and ELK's, on one graph. */

import type { ELK, ElkNode } from "elkjs";

type Point = [number, number];

interface Diagram {
  cards: { frame: { width: number; height: number } }[];
  wires: { source: { card: number }; target: { card: number }; route: Point[] }[];
}

export interface Laid {
  milliseconds: number;
  routes: Point[][];
}

/** Ours is the whole request: the walk, the cards' details, the layout, and the answer's trip to the browser. */
export async function layOut(query: object): Promise<{ cards: number; ours: Laid; elk: Laid[] }> {
  let start = performance.now();
  const headers = { "content-type": "application/json" };
  const reply = await fetch("/portal/diagram", { method: "POST", headers, body: JSON.stringify({ query }) });
  const diagram = (await reply.json()) as Diagram;
  const ours = { milliseconds: performance.now() - start, routes: diagram.wires.map((wire) => wire.route) };

  const elk: Laid[] = [];
  for (const routing of ["ORTHOGONAL", "POLYLINE"]) {
    const graph: ElkNode = {
      id: "graph",
      layoutOptions: { "elk.algorithm": "layered", "elk.direction": "RIGHT", "elk.edgeRouting": routing },
      children: diagram.cards.map(({ frame: { width, height } }, place) => ({ id: `${place}`, width, height })),
      edges: diagram.wires.map(({ source, target }, place) => ({ id: `e${place}`, sources: [`${source.card}`], targets: [`${target.card}`] })),
    };
    const engine = new (globalThis as unknown as { ELK: new () => ELK }).ELK();
    start = performance.now();
    const laid = await engine.layout(graph);
    const milliseconds = performance.now() - start;
    const sections = (laid.edges ?? []).flatMap((edge) => edge.sections ?? []);
    const routes = sections.map((own) => [own.startPoint, ...(own.bendPoints ?? []), own.endPoint].map(({ x, y }): Point => [x, y]));
    elk.push({ milliseconds, routes });
  }
  return { cards: diagram.cards.length, ours, elk };
}

/** Pairs of straight pieces that cross. A curve between two points crosses what the straight piece between them does. */
export function crossings(routes: Point[][]): number {
  const pieces = routes.flatMap((route) => route.slice(1).map((end, place) => [route[place], end]));
  const turn = (a: Point, b: Point, c: Point): number => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  const parts = ([a, b]: Point[], [c, d]: Point[]): boolean => turn(a, b, c) * turn(a, b, d) < -1e-6;
  let count = 0;
  pieces.forEach((piece, place) => {
    for (let other = 0; other < place; other++) count += Number(parts(piece, pieces[other]) && parts(pieces[other], piece));
  });
  return count;
}

use catchment_graph::{arrange, bundle};
use catchment_model::{
    NodeKind,
    diagram::{
        Card, Diagram, End, Handle, Row, Shape, Wire,
        geometry::{Point, Rect},
    },
    limits::CANVAS_WIRES,
};
use proptest::{prelude::*, test_runner::RngSeed};

/// Each card is the length of its name and its number of rows. Each end of a wire is a card, and a row if it has one.
fn diagram(cards: &[(usize, usize)], wires: &[[usize; 4]]) -> Diagram {
    let card = |(place, &(letters, rows)): (usize, &(usize, usize))| Card {
        rows: (0..rows).map(|row| Row { name: row.to_string().into(), data_type: None }).collect(),
        ..Card::new(place.to_string().into(), "n".repeat(letters).into(), Shape::Node(NodeKind::Table))
    };
    let end = |card: usize, row: usize| End {
        card: card % cards.len(),
        row: Some(row).filter(|&row| row < cards[card % cards.len()].1),
    };
    let wire = |&[a, b, c, d]: &[usize; 4]| Wire { source: end(a, b), target: end(c, d), edges: 1, ..Wire::default() };
    Diagram {
        cards: cards.iter().enumerate().map(card).collect(),
        wires: wires.iter().map(wire).collect(),
        ..Diagram::default()
    }
}

/// With cycles, self-loops, parallel wires and lone cards, on both sides of the size at which layout changes its ways.
fn diagrams() -> impl Strategy<Value = Diagram> {
    let sized = |cards, wires| {
        let wire = (0..999usize, 0..6usize, 0..999usize, 0..6usize).prop_map(Into::into);
        (prop::collection::vec((1..60usize, 0..5usize), cards), prop::collection::vec(wire, wires))
    };
    prop_oneof![15 => sized(1..14, 0..26), 1 => sized(120..160, 140..200)]
        .prop_map(|(cards, wires)| diagram(&cards, &wires))
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

fn check(diagram: &Diagram) {
    for (place, card) in diagram.cards.iter().enumerate() {
        let Rect { x, y, width, height } = card.frame;
        assert!(x >= 0 && y >= 0 && x + width <= diagram.size.width && y + height <= diagram.size.height);
        assert!(width >= card.wanted_width() && height == card.height());
        assert!(diagram.cards[..place].iter().all(|other| !overlap(card.frame, other.frame)), "{card:?} overlaps");
    }
    for wire in &diagram.wires {
        let meets = |end: End, Point { x, y }| {
            let card = &diagram.cards[end.card];
            let slack = if wire.source == wire.target { 7 } else { 0 };
            [card.frame.x, card.frame.x + card.frame.width].contains(&x)
                && (y - card.frame.y - card.port(end.row)).abs() <= slack
        };
        assert!(
            wire.route.len() >= 2
                && meets(wire.source, wire.route[0])
                && meets(wire.target, *wire.route.last().unwrap()),
            "{wire:?}"
        );
        for piece in wire.route.windows(2) {
            let (x, y) = (piece[0].x.min(piece[1].x), piece[0].y.min(piece[1].y));
            let span = Rect { x, y, width: (piece[0].x - piece[1].x).abs(), height: (piece[0].y - piece[1].y).abs() };
            assert!(diagram.cards.iter().all(|card| !overlap(card.frame, span)), "{wire:?} runs through a card");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn cards_never_overlap_and_wires_run_between_them_from_end_to_end(mut diagram in diagrams()) {
        let counts = (diagram.cards.len(), diagram.wires.len());
        arrange(&mut diagram);
        prop_assert_eq!((diagram.cards.len(), diagram.wires.len()), counts);
        check(&diagram);
    }

    #[test]
    fn without_cycles_every_wire_runs_left_to_right(mut diagram in diagrams()) {
        diagram.wires.retain(|wire| wire.source.card < wire.target.card);
        arrange(&mut diagram);
        prop_assert!(diagram.wires.iter().all(|wire| wire.route.is_sorted_by_key(|point| point.x)));
    }

    #[test]
    fn bundling_loses_no_node_and_no_edge(mut diagram in diagrams()) {
        diagram.wires.iter_mut().for_each(|wire| (wire.source.row, wire.target.row) = (None, None));
        let counts = (diagram.cards.len(), diagram.wires.len() as u32);
        let groups: Vec<Vec<String>> = (0..counts.0).map(|card| ["a", "b"][card % 3..].iter().map(|&name| name.into()).collect()).collect();
        arrange(&mut diagram);
        bundle(&mut diagram, &groups, &[]);
        arrange(&mut diagram);
        let size = |card: &Card| if let Shape::Bundle(members) = &card.shape { members.len() } else { 1 };
        prop_assert!(diagram.cards.iter().all(|card| size(card) == 1 || size(card) >= 4));
        prop_assert_eq!((diagram.cards.iter().map(size).sum(), diagram.wires.iter().map(|wire| wire.edges).sum()), counts);
        check(&diagram);
    }
}

#[test]
fn with_too_many_wires_the_farthest_cards_are_left_out_and_counted() {
    let wires: Vec<_> = (0..10).flat_map(|source| (10..510).map(move |target| [source, 0, target, 0])).collect();
    let mut diagram = Diagram { is_rooted: true, ..diagram(&[(8, 0); 510], &wires) };
    arrange(&mut diagram);
    assert!(diagram.wires.len() <= CANVAS_WIRES && diagram.left_out > 0);
    assert_eq!(diagram.cards.len() as u32 + diagram.left_out, 510);
    assert_eq!(diagram.cards[0].downstream, Some(Handle::Add(diagram.left_out)));
}

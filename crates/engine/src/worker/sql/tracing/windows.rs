//! The rows that a window function looked at for a row.
//!
//! Rows that tie in a window's order can change places from one run to the next. So a frame is remembered by the dense
//! ranks of its two ends, and takes in whatever ties with them.

use datafusion::{
    common::{Result, ScalarValue},
    functions_aggregate::min_max::{max_udaf, min_udaf},
    functions_window::rank::dense_rank_udwf,
    logical_expr::{
        LogicalPlan, LogicalPlanBuilder, Operator, SortExpr, WindowFrame, WindowFrameBound, WindowFrameUnits,
        WindowFunctionDefinition, binary_expr,
        expr::{NullTreatment, WindowFunction},
        utils::conjunction,
    },
    prelude::{Expr, ident},
};

use super::{
    marking::{Marked, Marker},
    subqueries::filtered,
};

#[derive(PartialEq)]
struct Reach {
    partition_by: Vec<Expr>,
    order_by: Vec<SortExpr>,
    frame: WindowFrame,
}

impl Marker {
    /// The windows of one SELECT lie on top of one another in a plan, but each looks only at the rows beneath them all.
    pub fn windows(&self, top: &LogicalPlan) -> Result<Marked> {
        let (mut steps, mut beneath) = (Vec::new(), top);
        while let LogicalPlan::Window(window) = beneath {
            steps.push(beneath);
            beneath = &window.input;
        }
        let exprs: Vec<Expr> = steps.iter().flat_map(|step| step.expressions()).collect();
        let input = self.follow_subqueries(self.mark(beneath)?, &exprs)?;
        let (mut rows, mut seen) = (input.clone(), Vec::new());
        for expr in exprs {
            if let Expr::WindowFunction(function) = expr.unalias()
                && let reach = Reach::of(&function)
                && !seen.contains(&reach)
            {
                rows = self.follow_frame(rows, &input, &reach)?;
                seen.push(reach);
            }
        }
        steps.into_iter().rev().try_fold(rows, Marked::under)
    }

    fn follow_frame(&self, rows: Marked, input: &Marked, reach: &Reach) -> Result<Marked> {
        let [rank, first, last] = [(); 3].map(|()| self.fresh_name());
        let ranked = |rows: LogicalPlan| {
            let ranking = reach.over(dense_rank_udwf(), Vec::new(), reach.so_far());
            LogicalPlanBuilder::from(rows).window([ranking.alias(&rank)])
        };
        let end = |function, name| reach.over(function, vec![ident(&rank)], reach.frame.clone()).alias(name);
        let plan = ranked(rows.plan)?.window([end(min_udaf(), &first), end(max_udaf(), &last)])?.build()?;
        let values = [ident(&first), ident(&last)].into_iter().chain(reach.partition_by.clone()).collect();
        self.with_sequel(Marked { plan, marks: rows.marks }, values, |bindings| {
            let value = |place: usize| ident(&bindings.columns[1 + place]);
            let partition = reach.partition_by.iter().cloned().zip(2..);
            let same = partition.map(|(own, place)| binary_expr(own, Operator::IsNotDistinctFrom, value(place)));
            let condition = conjunction(same.chain([ident(&rank).between(value(0), value(1))]));
            let plan = filtered(bindings.beside(ranked(input.plan.clone())?.build()?)?, condition)?;
            Ok(Marked { plan, marks: input.marks.clone() })
        })
    }
}

impl Reach {
    fn of(function: &WindowFunction) -> Self {
        let (params, whole) = (&function.params, WindowFrame::new(None));
        let mut reach =
            Self { partition_by: params.partition_by.clone(), order_by: params.order_by.clone(), frame: whole };
        let offset = match params.args.get(1) {
            Some(Expr::Literal(ScalarValue::Int64(offset), _)) => *offset,
            Some(_) => None,
            None => Some(1),
        };
        reach.frame = match (function.fun.name(), offset) {
            _ if reach.order_by.is_empty() => return reach,
            ("row_number" | "rank" | "dense_rank", _) => reach.so_far(),
            ("lag" | "lead", _) if params.null_treatment == Some(NullTreatment::IgnoreNulls) => return reach,
            ("lag", Some(offset)) => rows_up_to(offset.saturating_neg()),
            ("lead", Some(offset)) => rows_up_to(offset),
            ("lag" | "lead" | "ntile" | "percent_rank" | "cume_dist", _) => return reach,
            _ => params.window_frame.clone(),
        };
        reach
    }

    fn so_far(&self) -> WindowFrame {
        WindowFrame::new((!self.order_by.is_empty()).then_some(false))
    }

    fn over(&self, function: impl Into<WindowFunctionDefinition>, args: Vec<Expr>, frame: WindowFrame) -> Expr {
        let mut window = WindowFunction::new(function, args);
        (window.params.partition_by, window.params.order_by) = (self.partition_by.clone(), self.order_by.clone());
        window.params.window_frame = frame;
        Expr::from(window)
    }
}

fn rows_up_to(offset: i64) -> WindowFrame {
    let count = |rows: i64| ScalarValue::from(rows.unsigned_abs());
    let (start, end) =
        (WindowFrameBound::Preceding(count(offset.min(0))), WindowFrameBound::Following(count(offset.max(0))));
    WindowFrame::new_bounds(WindowFrameUnits::Rows, start, end)
}

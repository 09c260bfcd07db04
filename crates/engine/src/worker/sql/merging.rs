//! Reads UPDATE, DELETE and MERGE as one thing: rows to look at, and what to do with each.

use catchment_model::limits::SQL_NESTING;
use sqlparser::ast::{
    Assignment, AssignmentTarget, Delete, Expr, FromTable, Join, JoinConstraint, JoinOperator, Merge, MergeAction,
    MergeClause, MergeClauseKind, MergeInsertExpr, MergeInsertKind, MergeUpdateExpr, MergeUpdateKind, ObjectName,
    TableFactor, TableWithJoins, Update, UpdateTableFromKind,
};

use super::{
    Attempt, Failure, Outcome, Run, refusal,
    rewriting::{Action, Arm, Pass, Target, fill},
};

impl Run<'_> {
    pub async fn update(&self, update: Update) -> Attempt<Outcome> {
        let Update { returning: None, output: None, or: None, limit: None, .. } = update else {
            return Err(beyond("UPDATE"));
        };
        let target = self.rewrite_target(only_table(&[update.table])?, false)?;
        let others =
            update.from.map(|(UpdateTableFromKind::BeforeSet(from) | UpdateTableFromKind::AfterSet(from))| from);
        let pass =
            Pass::over(&target, others, update.selection, Action::Update(assigned(&target, update.assignments)?));
        self.rewrite(target, vec![pass]).await
    }

    pub async fn delete(&self, delete: Delete) -> Attempt<Outcome> {
        let Delete { returning: None, output: None, limit: None, tables: ref several, .. } = delete else {
            return Err(beyond("DELETE"));
        };
        let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
        let target = self.rewrite_target(only_table(if several.is_empty() { from } else { &[] })?, true)?;
        let pass = Pass::over(&target, delete.using, delete.selection, Action::Delete);
        self.rewrite(target, vec![pass]).await
    }

    pub async fn merge(&self, merge: Merge) -> Attempt<Outcome> {
        if merge.output.is_some() || merge.clauses.len() > SQL_NESTING {
            return Err(beyond("MERGE"));
        }
        let target = self.rewrite_target(&merge.table, false)?;
        let (mut of_source, mut of_target) = (Vec::new(), Vec::new());
        for clause in merge.clauses {
            let arms =
                if clause.clause_kind == MergeClauseKind::NotMatchedBySource { &mut of_target } else { &mut of_source };
            arms.push(arm(&target, clause)?);
        }
        let on = JoinConstraint::On(*merge.on);
        let joined = |relation, join_operator, other| {
            vec![TableWithJoins { relation, joins: vec![Join { relation: other, global: false, join_operator }] }]
        };
        let matches = joined(merge.source.clone(), JoinOperator::Left(on.clone()), target.relation.clone());
        let orphans = joined(target.relation.clone(), JoinOperator::LeftAnti(on), merge.source);
        let passes = [(matches, of_source), (orphans, of_target)].into_iter().filter(|(_, arms)| !arms.is_empty());
        self.rewrite(target, passes.map(|(from, arms)| Pass { from, filter: None, arms }).collect()).await
    }
}

impl Pass {
    fn over(target: &Target, others: Option<Vec<TableWithJoins>>, filter: Option<Expr>, action: Action) -> Self {
        let own = TableWithJoins { relation: target.relation.clone(), joins: Vec::new() };
        let from = [own].into_iter().chain(others.into_iter().flatten()).collect();
        Self { from, filter, arms: vec![Arm { when: fill("true", []), action }] }
    }
}

fn arm(target: &Target, clause: MergeClause) -> Attempt<Arm> {
    let has_target = matches!(clause.clause_kind, MergeClauseKind::Matched | MergeClauseKind::NotMatchedBySource);
    let applies = fill(if has_target { "$1 IS NOT NULL" } else { "$1 IS NULL" }, [target.row_number()]);
    let action = match clause.action {
        MergeAction::Delete { .. } => Action::Delete,
        MergeAction::DoNothing { .. } => Action::Nothing,
        MergeAction::Update(MergeUpdateExpr {
            kind: MergeUpdateKind::Set(assignments),
            update_predicate: None,
            delete_predicate: None,
            ..
        }) => Action::Update(assigned(target, assignments)?),
        MergeAction::Insert(MergeInsertExpr {
            columns,
            kind: MergeInsertKind::Values(values),
            insert_predicate: None,
            ..
        }) if values.rows.len() == 1 => {
            Action::Insert(inserted(target, &columns, values.rows.into_iter().flat_map(|row| row.content).collect())?)
        }
        _ => return Err(beyond("MERGE")),
    };
    let when =
        clause.predicate.into_iter().fold(applies, |applies, condition| fill("$1 AND ($2)", [applies, condition]));
    Ok(Arm { when, action })
}

fn assigned(target: &Target, assignments: Vec<Assignment>) -> Attempt<Vec<Expr>> {
    let named = assignments.into_iter().map(|assignment| match assignment.target {
        AssignmentTarget::ColumnName(name) => Ok((target.place(&name)?, assignment.value)),
        AssignmentTarget::Tuple(_) => Err(refusal("SET takes one column at a time")),
    });
    target.row(named.collect::<Attempt<_>>()?, |place| Ok(target.current(place)))
}

fn inserted(target: &Target, columns: &[ObjectName], values: Vec<Expr>) -> Attempt<Vec<Expr>> {
    let places: Vec<usize> = match columns {
        [] => (0..target.table.columns.len()).collect(),
        named => named.iter().map(|name| target.place(name)).collect::<Attempt<_>>()?,
    };
    if places.len() != values.len() {
        return Err(refusal(format!("INSERT has {} columns and {} values", places.len(), values.len())));
    }
    target.row(places.into_iter().zip(values).collect(), |place| target.default(place))
}

fn only_table(from: &[TableWithJoins]) -> Attempt<&TableFactor> {
    match from {
        [TableWithJoins { relation, joins }] if joins.is_empty() => Ok(relation),
        _ => Err(refusal("a statement changes one table; name any others after FROM or USING")),
    }
}

fn beyond(statement: &str) -> Failure {
    refusal(format!("an embedded connection runs {statement} in its standard form only: without RETURNING, LIMIT or *"))
}

//! Expressions that `sqlparser` rejects or misreads.

use catchment_model::sql::Dialect::{self, *};
use sqlparser::{
    ast::{helpers::attached_token::AttachedToken, *},
    keywords::Keyword,
    parser::{Parser, ParserError},
    tokenizer::Token,
};

use super::look::{Look, text_of};

type Parsed<T> = Result<T, ParserError>;

/// Functions whose arguments carry clauses, such as `RETURNING VARCHAR NULL ON ERROR`.
const CLAUSED_FUNCTIONS: &str = "JSON_QUERY|JSON_VALUE|JSON_EXISTS|JSON_OBJECT|JSON_ARRAY|XMLELEMENT|XMLATTRIBUTES|\
    XMLFOREST|XMLQUERY|XMLSERIALIZE|XMLPARSE|XMLCAST|TO_NUMBER|TRANSLATE|PARSE|TRY_PARSE|CHAR|WEIGHT_STRING|TREAT (";

/// Parses the expression ahead if it is one of ours, and otherwise leaves the parser where it was.
pub fn prefix(dialect: Dialect, parser: &mut Parser) -> Parsed<Option<Expr>> {
    if dialect == DuckDb && parser.peek_token_ref().token == Token::LBracket {
        return comprehension(parser);
    }
    let Token::Word(word) = &parser.peek_token_ref().token else { return Ok(None) };
    let expr = match (&parser.peek_nth_token_ref(1).token, word.keyword) {
        (Token::Arrow, _) if is_json_step(dialect, parser) => Expr::Identifier(parser.parse_identifier()?),
        // The parser takes it for a function, but in most dialects it is a column.
        (next, Keyword::USER) if *next != Token::LParen => Expr::Identifier(parser.parse_identifier()?),
        (Token::Period | Token::Comma, _) => return Ok(None),
        (Token::LParen, Keyword::CAST | Keyword::TRY_CAST | Keyword::SAFE_CAST) => cast(parser)?,
        (Token::LParen, _) if parser.sees(CLAUSED_FUNCTIONS) => claused_call(parser)?,
        (Token::LParen, Keyword::TABLE) if dialect == Trino => table_argument(parser)?,
        (_, Keyword::IF) if dialect == Exasol => if_then_else(parser)?,
        (_, Keyword::CONNECT_BY_ROOT) => {
            Expr::Prefixed { prefix: parser.parse_identifier()?, value: Box::new(parser.parse_subexpr(u8::MAX)?) }
        }
        (Token::Word(_), Keyword::NEXT) if parser.sees("NEXT VALUE FOR") => {
            let start = parser.index();
            parser.eat("NEXT VALUE FOR");
            parser.parse_object_name(false)?;
            constant(text_of(parser, start..parser.index()))
        }
        _ => return Ok(None),
    };
    Ok(Some(expr))
}

/// `doc -> 'key'`, in dialects where an arrow may also start a lambda's body.
fn is_json_step(dialect: Dialect, parser: &Parser) -> bool {
    matches!(dialect, Generic | DuckDb | DataFusion)
        && matches!(parser.peek_nth_token_ref(2).token, Token::SingleQuotedString(_) | Token::Number(..))
}

/// Types have no bearing on lineage and differ most between dialects, so a cast keeps its type as text.
fn cast(parser: &mut Parser) -> Parsed<Expr> {
    let kind = match () {
        () if parser.sees("TRY_CAST") => CastKind::TryCast,
        () if parser.sees("SAFE_CAST") => CastKind::SafeCast,
        () => CastKind::Cast,
    };
    parser.eat("_ (");
    let expr = Box::new(parser.parse_expr()?);
    if !parser.eat("AS|,") {
        return parser.expected_ref("AS", parser.peek_token_ref());
    }
    let name = Ident::new(text_until(parser, ")"));
    parser.expect_token(&Token::RParen)?;
    Ok(Expr::Cast { kind, expr, data_type: DataType::Custom(vec![name].into(), Vec::new()), format: None })
}

fn claused_call(parser: &mut Parser) -> Parsed<Expr> {
    let name = parser.parse_identifier()?;
    parser.expect_token(&Token::LParen)?;
    let args = parser.parse_comma_separated0(claused_argument, Token::RParen)?;
    parser.expect_token(&Token::RParen)?;
    Ok(call(name, args))
}

/// An expression and its clauses, of which only some hold further expressions.
fn claused_argument(parser: &mut Parser) -> Parsed<Expr> {
    const BEFORE_EXPRESSION: &str = "VALUE|PASSING|DEFAULT|:";
    if parser.sees("NAME _ ,|)") {
        return Ok(constant(text_until(parser, ",")));
    }
    if !parser.sees("_ ,|)|.|(|VALUE|AS|FORMAT|RETURNING") {
        parser.eat("KEY|CONTENT|DOCUMENT");
    }
    let mut expr = if parser.sees("' :") { Expr::Value(parser.parse_value()?) } else { parser.parse_expr()? };
    while !parser.sees(",|)|$") {
        let has_expression = parser.sees(BEFORE_EXPRESSION);
        let op = BinaryOperator::Custom(parser.next_token().to_string());
        let right = match has_expression {
            true => parser.parse_expr()?,
            false => constant(text_until(parser, &format!(",|{BEFORE_EXPRESSION}"))),
        };
        expr = Expr::BinaryOp { left: Box::new(expr), op, right: Box::new(right) };
    }
    Ok(expr)
}

/// Trino's `TABLE(orders)` as the argument of a table function. It reads as a subquery.
fn table_argument(parser: &mut Parser) -> Parsed<Expr> {
    parser.eat("TABLE (");
    let query = parser.parse_query()?;
    parser.expect_token(&Token::RParen)?;
    parser.skip_to(",");
    Ok(Expr::Subquery(query))
}

/// Exasol's `IF a THEN b ELSE c ENDIF`.
fn if_then_else(parser: &mut Parser) -> Parsed<Expr> {
    parser.advance_token();
    let condition = parser.parse_expr()?;
    parser.expect_keyword_is(Keyword::THEN)?;
    let conditions = vec![CaseWhen { condition, result: parser.parse_expr()? }];
    let else_result = if parser.eat("ELSE") { Some(Box::new(parser.parse_expr()?)) } else { None };
    if !parser.eat("ENDIF") && !parser.eat("END IF") {
        return parser.expected_ref("ENDIF", parser.peek_token_ref());
    }
    let (case_token, end_token) = (AttachedToken::empty(), AttachedToken::empty());
    Ok(Expr::Case { case_token, end_token, operand: None, conditions, else_result })
}

/// DuckDB's `[x + 1 FOR x IN xs IF x > 0]`, as the call that it stands for.
fn comprehension(parser: &mut Parser) -> Parsed<Option<Expr>> {
    if parser.phrase_end(parser.find(parser.index() + 1, "FOR|]"), "FOR").is_none() {
        return Ok(None);
    }
    parser.advance_token();
    let element = parser.parse_expr()?;
    parser.expect_keyword_is(Keyword::FOR)?;
    let names = parser.parse_comma_separated(Parser::parse_identifier)?;
    let lambda = |body| {
        let params = names.iter().map(|name| LambdaFunctionParameter { name: name.clone(), data_type: None });
        let params = OneOrManyWithParens::Many(params.collect());
        Expr::Lambda(LambdaFunction { params, body: Box::new(body), syntax: LambdaSyntax::Arrow })
    };
    parser.expect_keyword_is(Keyword::IN)?;
    let mut list = parser.parse_expr()?;
    if parser.eat("IF") {
        list = call(Ident::new("list_filter"), vec![list, lambda(parser.parse_expr()?)]);
    }
    parser.expect_token(&Token::RBracket)?;
    Ok(Some(call(Ident::new("list_transform"), vec![list, lambda(element)])))
}

fn text_until(parser: &mut Parser, phrase: &str) -> String {
    let start = parser.index();
    parser.skip_to(phrase);
    text_of(parser, start..parser.index())
}

/// Text that prints as it is and names no column.
fn constant(text: String) -> Expr {
    Expr::value(Value::Placeholder(text))
}

fn call(name: Ident, args: Vec<Expr>) -> Expr {
    let args = args.into_iter().map(|arg| FunctionArg::Unnamed(FunctionArgExpr::Expr(arg))).collect();
    Expr::Function(Function {
        name: vec![name].into(),
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args: FunctionArguments::List(FunctionArgumentList { duplicate_treatment: None, args, clauses: Vec::new() }),
        within_group: Vec::new(),
        filter: None,
        null_treatment: None,
        over: None,
    })
}

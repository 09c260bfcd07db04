//! Looking ahead in a parser's tokens, which hold no whitespace or comments.
//!
//! A phrase is a list of tokens with spaces between them. `A|B` is either, `_` is any one token, `$` is the end,
//! `'` is a string, `${` is a dollar sign, and `(..)` is a bracketed group.

use std::mem::discriminant;

use sqlparser::{parser::Parser, tokenizer::Token};

pub trait Look {
    /// Where `phrase` ends, if it starts at token `at`.
    fn phrase_end(&self, at: usize, phrase: &str) -> Option<usize>;
    /// Just past the token at `at`, or past the whole group if it opens one.
    fn item_end(&self, at: usize) -> usize;
    /// The first place from `at` on where `phrase` starts outside brackets, or else where the enclosing group ends.
    fn find(&self, at: usize, phrase: &str) -> usize;
    fn sees(&self, phrase: &str) -> bool;
    fn eat(&mut self, phrase: &str) -> bool;
    /// Steps over one token or group.
    fn skip(&mut self);
    /// Steps to where [`Look::find`] stops.
    fn skip_to(&mut self, phrase: &str);
    fn seek(&mut self, at: usize);
    fn at_end(&self) -> bool;
}

impl Look for Parser<'_> {
    fn phrase_end(&self, at: usize, phrase: &str) -> Option<usize> {
        phrase.split_ascii_whitespace().try_fold(at, |at, choices| {
            let token = &self.token_at(at).token;
            match choices {
                "(..)" => (*token == Token::LParen).then(|| self.item_end(at)),
                _ => is_any(token, choices).then_some(at + 1),
            }
        })
    }

    fn item_end(&self, mut at: usize) -> usize {
        let mut depth = 0;
        loop {
            let token = &self.token_at(at).token;
            if *token == Token::EOF {
                return at;
            }
            depth += depth_change(token);
            at += 1;
            if depth <= 0 {
                return at;
            }
        }
    }

    fn find(&self, mut at: usize, phrase: &str) -> usize {
        while !matches!(self.token_at(at).token, Token::EOF | Token::RParen) && self.phrase_end(at, phrase).is_none() {
            at = self.item_end(at);
        }
        at
    }

    fn sees(&self, phrase: &str) -> bool {
        self.phrase_end(self.index(), phrase).is_some()
    }

    fn eat(&mut self, phrase: &str) -> bool {
        self.phrase_end(self.index(), phrase).map(|end| self.seek(end)).is_some()
    }

    fn skip(&mut self) {
        self.seek(self.item_end(self.index()));
    }

    fn skip_to(&mut self, phrase: &str) {
        self.seek(self.find(self.index(), phrase));
    }

    fn seek(&mut self, at: usize) {
        (self.index()..at).for_each(|_| self.advance_token());
        (at..self.index()).for_each(|_| self.prev_token());
    }

    fn at_end(&self) -> bool {
        self.peek_token_ref().token == Token::EOF
    }
}

pub fn depth_change(token: &Token) -> isize {
    match token {
        Token::LParen | Token::LBracket | Token::LBrace => 1,
        Token::RParen | Token::RBracket | Token::RBrace => -1,
        _ => 0,
    }
}

/// Whether the token is one of `A|B|C`.
pub fn is_any(token: &Token, choices: &str) -> bool {
    if choices == "_" {
        return *token != Token::EOF;
    }
    let Some(text) = spelling(token) else { return false };
    choices.as_bytes().split(|&byte| byte == b'|').any(|choice| choice.eq_ignore_ascii_case(text.as_bytes()))
}

static PUNCTUATION: [(&str, Token); 23] = [
    ("!", Token::ExclamationMark),
    ("?", Token::Question),
    ("{", Token::LBrace),
    ("}", Token::RBrace),
    ("]", Token::RBracket),
    ("%", Token::Mod),
    ("#", Token::Sharp),
    ("<", Token::Lt),
    (">", Token::Gt),
    ("<=", Token::LtEq),
    (">=", Token::GtEq),
    ("<>", Token::Neq),
    ("(", Token::LParen),
    (")", Token::RParen),
    (",", Token::Comma),
    (".", Token::Period),
    ("=", Token::Eq),
    ("*", Token::Mul),
    (":", Token::Colon),
    ("+", Token::Plus),
    ("-", Token::Minus),
    ("/", Token::Div),
    ("$", Token::EOF),
];

/// How a phrase writes the token. A quoted word is a name, so no phrase can.
pub fn spelling(token: &Token) -> Option<&str> {
    match token {
        Token::Word(word) => word.quote_style.is_none().then_some(&word.value),
        Token::SingleQuotedString(_) => Some("'"),
        Token::Placeholder(text) if text == "$" => Some("${"),
        _ => PUNCTUATION.iter().find(|(_, mark)| discriminant(mark) == discriminant(token)).map(|(text, _)| *text),
    }
}

/// The tokens that a phrase of plain words and punctuation stands for.
pub fn tokens_of(phrase: &str) -> impl Iterator<Item = Token> {
    phrase.split_ascii_whitespace().map(|text| match PUNCTUATION.iter().find(|(mark, _)| *mark == text) {
        Some((_, token)) => token.clone(),
        None => Token::make_keyword(text),
    })
}

/// The tokens in a range, as text for people.
pub fn text_of(parser: &Parser, range: std::ops::Range<usize>) -> String {
    let mut text = String::new();
    for at in range {
        if !text.is_empty() && !touches_previous(parser, at) {
            text.push(' ');
        }
        text += &parser.token_at(at).to_string();
    }
    text
}

/// Whether nothing stands between the token at `at` and the one before it.
pub fn touches_previous(parser: &Parser, at: usize) -> bool {
    at > 0 && parser.token_at(at - 1).span.end == parser.token_at(at).span.start
}

/// Where each item starts in the comma-separated group that opens at `open`.
pub fn item_starts(parser: &Parser, open: usize) -> Vec<usize> {
    item_starts_before(parser, open, usize::MAX)
}

/// Likewise for a list that follows the token at `open` and has no brackets to end it.
pub fn item_starts_before(parser: &Parser, open: usize, end: usize) -> Vec<usize> {
    let (mut starts, mut angles) = (vec![open + 1], 0_isize);
    let mut at = open + 1;
    while at < end && !matches!(parser.token_at(at).token, Token::RParen | Token::EOF) {
        match parser.token_at(at).token {
            // `MAP<STRING, INT>` holds a comma but is one type.
            Token::Lt if is_any(&parser.token_at(at - 1).token, "ARRAY|MAP|STRUCT|RANGE") => angles += 1,
            Token::Gt => angles = (angles - 1).max(0),
            Token::ShiftRight => angles = (angles - 2).max(0),
            Token::Comma if angles == 0 => starts.push(at + 1),
            _ => {}
        }
        at = parser.item_end(at);
    }
    starts.retain(|&start| matches!(parser.token_at(start).token, Token::Word(_) | Token::DoubleQuotedString(_)));
    starts
}

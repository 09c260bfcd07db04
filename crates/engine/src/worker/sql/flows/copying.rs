//! Rows in the text format of PostgreSQL's COPY. A worker holds no credentials, so the server sends them on.

use catchment_catalog::fault;
use datafusion::arrow::{
    array::ArrayRef,
    datatypes::{DataType, Schema},
};

use super::{
    super::{Attempt, Question, Run, reading::texts},
    Delivery,
};
use crate::tables::sql_type;

const PIECE_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct Copier {
    piece: Vec<u8>,
}

impl Copier {
    pub fn write(&mut self, run: &Run, columns: &[ArrayRef]) -> Attempt<()> {
        let values = columns.iter().map(texts).collect::<Attempt<Vec<_>>>()?;
        let are_bytes: Vec<bool> = columns.iter().map(|column| column.data_type().is_binary()).collect();
        for row in 0..columns[0].len() {
            for (column, &is_bytes) in values.iter().zip(&are_bytes) {
                match &column[row] {
                    Some(hex) if is_bytes => self.piece.extend([br"\\x", hex.as_bytes()].concat()),
                    Some(text) => escape(text.as_bytes(), &mut self.piece),
                    None => self.piece.extend_from_slice(br"\N"),
                }
                self.piece.push(b'\t');
            }
            self.piece.pop();
            self.piece.push(b'\n');
        }
        if self.piece.len() > PIECE_BYTES { self.flush(run) } else { Ok(()) }
    }

    /// The server reads one piece while the next is made.
    pub fn flush(&mut self, run: &Run) -> Attempt<()> {
        let piece = tempfile::NamedTempFile::new_in(&run.runner.scratch).map_err(fault::internal)?;
        std::fs::write(&piece, &self.piece).map_err(fault::internal)?;
        self.piece.clear();
        let path = piece.into_temp_path().keep().map_err(fault::internal)?;
        run.ask(Question::Deliver(Delivery::Rows(path))).map(drop)
    }
}

fn escape(text: &[u8], into: &mut Vec<u8>) {
    if memchr::memchr3(b'\\', b'\t', b'\n', text).or(memchr::memchr(b'\r', text)).is_none() {
        return into.extend_from_slice(text);
    }
    for &byte in text {
        match byte {
            b'\\' => into.extend_from_slice(br"\\"),
            b'\t' => into.extend_from_slice(br"\t"),
            b'\n' => into.extend_from_slice(br"\n"),
            b'\r' => into.extend_from_slice(br"\r"),
            plain => into.push(plain),
        }
    }
}

/// The name of each column, and the type that a new table gives it.
pub fn declared(schema: &Schema) -> Vec<(String, String)> {
    use DataType::*;
    let postgres_type = |data_type: &DataType| match data_type {
        Int8 | UInt8 => "smallint".to_owned(),
        UInt16 | UInt32 => "bigint".to_owned(),
        UInt64 => "numeric(20)".to_owned(),
        Float64 => "double precision".to_owned(),
        Boolean | Int16 | Int32 | Int64 | Float32 | Decimal128(..) | Decimal256(..) | Date32 | Time32(_)
        | Time64(_) | Timestamp(..) | Interval(_) | Duration(_) | Binary | LargeBinary | BinaryView => {
            sql_type(data_type)
        }
        nested if nested.is_nested() => "jsonb".to_owned(),
        _ => "text".to_owned(),
    };
    schema.fields().iter().map(|field| (field.name().clone(), postgres_type(field.data_type()))).collect()
}

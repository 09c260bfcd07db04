//! No input makes a reader panic, and a reference that is read is written so that it reads the same.
//! The first byte chooses the reader.

#![no_main]

use catchment_intake::{
    harvest::{Setting, read_files},
    odd::Payload,
    openlineage,
    traces::{Encoding, Fold, Reader},
};
use catchment_model::{
    harvest::{File, SourceKind},
    naming::{Name, Oddrn, Reference},
};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, bytes)) = data.split_first() else { return };
    let text = String::from_utf8_lossy(bytes);
    let spans = |encoding| {
        if let Ok(export) = Reader::default().read(encoding, bytes.to_vec().into()) {
            let mut fold = Fold::default();
            fold.add(&"user".into(), export);
            fold.drain();
        }
    };
    let files = |kind, path: &str| {
        let setting = Setting { connection: "wh".into(), kind: "postgres".into(), ..Setting::default() };
        drop(read_files(kind, &[File { path: path.into(), text: Some(text.to_string()) }], setting));
    };
    match choice % 8 {
        0 => drop(openlineage::observe(bytes)),
        1 => drop(Payload::read(bytes).map(|payload| payload.observe(Vec::new()))),
        2 => spans(Encoding::Json),
        3 => spans(Encoding::Protobuf),
        4 => drop((
            Oddrn::parse(&text).map(|oddrn| oddrn.name()),
            text.split_once(' ').map(|(space, name)| Name::dataset(space, name)),
        )),
        5 => text.parse::<Reference>().into_iter().for_each(|read| assert_eq!(read.to_string().parse(), Ok(read))),
        6 => files(SourceKind::QueryLog, "log.csv"),
        _ => files(SourceKind::SqlFiles, "a.sql"),
    }
});

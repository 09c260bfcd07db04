use catchment_model::{
    Timestamp,
    naming::{Address, Name, Path, Reference, Shelf, System},
};
use proptest::{prelude::*, test_runner::RngSeed};

fn identity(namespace: &str, name: &str) -> (Address, String) {
    let Name::Dataset { system: System::At(address), path } = Name::dataset(namespace, name) else { unreachable!() };
    let key = address.platform().key(&path);
    (address, key)
}

#[test]
fn spellings_of_one_dataset_agree() {
    for (a, b) in [
        (("postgres://db:5432", "dw.public.t"), ("postgresql://DB", "dw.public.t")),
        (("postgres://db:5432", "dw.public.t"), ("jdbc:postgresql://db:5432/dw?ssl=true", "public.t")),
        (("postgres://db", "dw.public.T"), ("postgres://db", "dw.\"public\".\"T\"")),
        (("snowflake://org-acct", "DW.PUBLIC.T"), ("snowflake://ORG-ACCT", "dw.public.t")),
        (("mssql://db", "DW.dbo.T"), ("sqlserver://db:1433;encrypt=true", "dw.dbo.t")),
        (("bigquery", "p.d.t"), ("bigquery", "`p.d.t`")),
        (("s3://bucket", "raw/orders"), ("s3a://bucket/raw", "/orders/")),
        (("file", "/tmp/a.csv"), ("file://localhost", "/tmp/a.csv")),
        (("arn:aws:glue:eu-west-1:1", "table/db/t"), ("arn:aws:glue:eu-west-1:1", "db.T")),
    ] {
        assert_eq!(identity(a.0, a.1), identity(b.0, b.1), "{a:?} and {b:?}");
    }
}

#[test]
fn different_datasets_stay_apart() {
    for (a, b) in [
        (("postgres://db", "dw.public.t"), ("postgres://db", "dw.public.T")),
        (("postgres://db", "dw.public.t"), ("postgres://db:5433", "dw.public.t")),
        (("postgres://db", "dw.a.b"), ("postgres://db", "dw.\"a.b\"")),
        (("s3://bucket", "Orders"), ("s3://bucket", "orders")),
        (("s3://bucket", "orders"), ("gs://bucket", "orders")),
        (("https://api.example/v1", "orders"), ("https://api.example/v2", "orders")),
    ] {
        assert_ne!(identity(a.0, a.1), identity(b.0, b.1), "{a:?} and {b:?}");
    }
}

#[test]
fn references_quote_only_what_they_must() {
    let path = Path::new(["dw", "a.b", "say \"hi\""]).unwrap();
    let column = Some("sum(x), y".to_owned());
    let reference = Reference::Dataset { kind: "postgres".into(), connection: "db.example:5432".into(), path, column };
    assert_eq!(reference.to_string(), r#"mcp:column:(postgres,db.example:5432,dw."a.b"."say ""hi""","sum(x), y")"#);
}

#[test]
fn times_are_read_as_tools_write_them() {
    for text in ["2020-12-28T19:51:01.641499Z", "2020-12-28T19:51:01.641499123", "2020-12-29T05:51:01.641499+10:00"] {
        assert_eq!(text.parse::<Timestamp>().unwrap().to_string(), "2020-12-28T19:51:01.641499Z");
    }
    assert!("28/12/2020".parse::<Timestamp>().is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_reference_reads_back(parts in prop::collection::vec(r#"[a,.()" é:/]{0,6}"#, 4..8), is_column: bool) {
        let dataset = Reference::Dataset {
            kind: parts[0].clone(),
            connection: parts[1].clone(),
            path: Path::new(&parts[3..]).unwrap(),
            column: is_column.then(|| parts[2].clone()),
        };
        let titled = Reference::Titled { shelf: Shelf::Exports, id: parts[0].clone(), column: is_column.then(|| parts[2].clone()) };
for reference in [dataset, titled, Reference::Job { namespace: parts[0].clone(), name: parts[1].clone() }] {
            prop_assert_eq!(reference.to_string().parse::<Reference>().unwrap(), reference);
        }
    }

    #[test]
    fn any_address_reads_back(namespace in r"(postgres|s3|file|x|jdbc:mysql)(://|:)?[a-cA./:0-9]{0,8}") {
        let address = Address::parse(&namespace);
        prop_assert_eq!(Address::parse(&address.to_string()), address);
    }
}

//! Tables as people and spreadsheets save them.

use ndarray::array;
use outcrop::table::{Records, Table, csv_text};
use tempfile::NamedTempFile;

use crate::scene::assert_fails;

fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

#[test]
fn every_spelling_gives_the_same_table() {
    let clean = "unit,Alunite,Calcite\nCore,0.75,0.25\nRim,0,1\n";
    let expected = Table {
        rows: vec!["Core".into(), "Rim".into()],
        columns: vec!["Alunite".into(), "Calcite".into()],
        values: array![[0.75, 0.25], [0.0, 1.0]],
    };
    let utf_16 = "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes);
    assert_eq!(Table::read(file(Vec::from_iter(utf_16))).unwrap(), expected);
    for text in [
        clean,
        "\u{feff},Alunite,Calcite\r\nCore,0.75,0.25\r\nRim,0,1",
        "unit;Alunite;Calcite\nCore;0,75;0,25\nRim;0;1,000\n",
        "unit\tAlunite\tCalcite\rCore\t75 %\t25%\rRim\t0%\t100%\r",
        "Shares, by unit,\n,,\n\n,unit, Alunite ,Calcite,\n,Core,75,25,\n,,,,\n,Rim,0,100,\n",
        "Alunite,unit,Calcite,Remarks\n0.75,Core,0.25,checked\n0,Rim,1,\n",
        "unit,Alunite,Calcite\nCore,0.7425,0.2475\nRim,0,0.995\n",
    ] {
        let table = Table::read_distributions(file(text)).unwrap();
        assert_eq!((&table.rows, &table.columns), (&expected.rows, &expected.columns), "{text}");
        assert!((table.values - &expected.values).iter().all(|gap| gap.abs() < 1e-15), "{text}");
    }
}

#[test]
fn a_column_of_region_ids_may_stand_anywhere() {
    let table = Table::read_distributions(file("lake,dune,Region\n1,0,7\n0,1,8\n")).unwrap();
    assert_eq!(
        (table.rows, table.values),
        (vec!["7".into(), "8".into()], array![[1.0, 0.0], [0.0, 1.0]])
    );
}

#[test]
fn faults_name_their_place() {
    for (text, cause) in [
        ("", "is empty"),
        ("u,a,b\n\n\nCore,0.5,half\nRim,0,1", "line 4: \"half\" in column \"b\" is not a number"),
        ("u,a,b\nCore,0.5,0.2\n", "row \"Core\" sums to 0.7"),
        ("u,a,b\nCore,1.5,-0.5\n", "negative"),
        ("u,a,A\nCore,0.5,0.5\n", "two columns are named \"A\""),
        ("u,a,b\nCore,1,0\ncore,0,1\n", "two rows are named \"core\""),
        ("u,a,b\nCore,\"1,000\",0\n", "ambiguous"),
        ("u,a,b\nCore,1,0\nRim,0,5,0,5\n", "line 3: 5 cells"),
    ] {
        assert_fails(Table::read_distributions(file(text)), &[cause]);
    }
}

#[test]
fn records_find_their_columns_by_name() {
    let readings = file("Sol 3\nReading;ROW;Col\nAlunite;4;7\n");
    let records = Records::read(&readings, &["col", "row"]).unwrap();
    assert_eq!(records.number(&records.rows[0], records.column("col").unwrap()), Ok(7.0));
    assert_fails(Records::read(&readings, &["col", "sol"]), &["no column \"sol\"", "ROW"]);
}

#[test]
fn a_list_of_numbers_may_stand_under_a_title() {
    for text in [
        "400\r410,5\r420\r",
        "Band centres\n\n400\n410.5\n420\n",
        "# made in March, 2026\nsep=;\n400\n410,5\n420\n",
        "Wavelengths of the scene\nband,Wavelength\n1,400\n2,410.5\n3,420\n",
    ] {
        let read = Records::read_numbers(file(text).path(), |name| name.starts_with("wavelength"));
        assert_eq!(read.unwrap(), [400.0, 410.5, 420.0], "{text:?}");
    }
    let unnamed = file("band,centre\n1,400\n2,410\n");
    assert_fails(Records::read_numbers(unnamed.path(), |_| false), &["not a list of numbers"]);
}

#[test]
fn thousands_may_be_grouped_where_that_is_plain() {
    let text = file("y;z\n4,587,929.5;0\n4.587.929,5;0\n-1,234.5;0\n4.587.929;0\n4,58,929.5;0\n");
    let records = Records::read(text.path(), &["y"]).unwrap();
    let read: Vec<_> = records.rows.iter().map(|row| records.number(row, 0).ok()).collect();
    assert_eq!(
        read,
        [Some(4_587_929.5), Some(4_587_929.5), Some(-1234.5), Some(4_587_929.0), None]
    );
}

#[test]
fn names_that_look_like_formulas_stay_text_and_read_back() {
    let names = ["=SUM(A1)", "-clay", "'+quoted", "@a, \"b\""];
    let rows = names.map(|name| vec![name.into(), (-0.1).into()]);
    let text = csv_text([vec!["unit".into(), "+x".into()]].into_iter().chain(rows));
    assert!(text.starts_with("unit,'+x\n'=SUM(A1),-0.1\n"), "{text}");
    assert_eq!(Table::read(file(text)).unwrap().rows, names);
}

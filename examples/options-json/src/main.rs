//! Prints some options as JSON, and reads them back.

include!(concat!(env!("OUT_DIR"), "/options.rs"));

fn main() -> serde_json::Result<()> {
    let options = Options { level: 2, output: "a.out".into(), ..Options::default() };
    let json = serde_json::to_string(&options)?;
    println!("{json}");
    assert_eq!(serde_json::from_str::<Options>(&json)?, options);
    Ok(())
}

#[test]
fn options_survive_json() {
    main().unwrap();
}

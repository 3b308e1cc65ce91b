//! `tavern-bindings-generator LIBRARY CONFIG CASES FOLDER` writes the Kotlin and Swift for a built library,
//! and the calls with which their suites run the conformance cases.

mod amend;
mod cases;
mod kotlin;
mod swift;

use std::{collections::HashSet, env, fs};

use anyhow::{Context, Result, bail};
use uniffi_bindgen::{
    BindgenLoader, BindgenPaths, ComponentInterface, GlobalConfig,
    bindings::{GenerateOptions, TargetLanguage, generate},
};

use crate::cases::Language;

const ENGINE_WRAPPERS: [(&str, &str); 2] = [
    ("tavernkit/Engine.kt", include_str!("../../engine/Engine.kt")),
    ("Engine.swift", include_str!("../../engine/Engine.swift")),
];

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [library, config, cases, folder] = &arguments[..] else {
        bail!("usage: tavern-bindings-generator LIBRARY CONFIG CASES FOLDER");
    };
    generate(GenerateOptions {
        languages: vec![TargetLanguage::Kotlin, TargetLanguage::Swift],
        source: library.into(),
        config_override: Some(config.into()),
        out_dir: folder.into(),
        ..GenerateOptions::default()
    })?;

    let interface = read_interface(library)?;
    let records = interface.record_definitions().iter();
    let with_required_fields: HashSet<&str> = records
        .filter(|record| record.fields().iter().any(|field| field.default_value().is_none()))
        .map(|record| record.name())
        .collect();
    let rewrite = |file: &str, amend: fn(String) -> Result<String>| -> Result<()> {
        let file = format!("{folder}/{file}");
        let code = amend::drop_defaults(&fs::read_to_string(&file)?, &with_required_fields);
        Ok(fs::write(&file, amend(code).with_context(|| format!("amending {file}"))?)?)
    };
    rewrite("tavernkit/tavern_kit.kt", kotlin::amend)?;
    rewrite("TavernKit.swift", swift::amend)?;

    // The engine's wrappers name its classes, so they compile only beside them.
    let has_engine = interface.get_object_definition("AgentSession").is_some();
    for (file, code) in ENGINE_WRAPPERS {
        fs::write(format!("{folder}/{file}"), if has_engine { code } else { "" })?;
    }

    fs::write(format!("{folder}/Calls.kt"), cases::calls(&interface, cases, Language::Kotlin)?)?;
    Ok(fs::write(format!("{folder}/Calls.swift"), cases::calls(&interface, cases, Language::Swift)?)?)
}

fn read_interface(library: &str) -> Result<ComponentInterface> {
    let loader = BindgenLoader::new(BindgenPaths::default(), GlobalConfig::default());
    let metadata = loader.load_metadata(library.into())?;
    loader.load_cis(library.into(), metadata)?.pop().context("the library exports nothing")
}

//! The event parser, against a plain reading of the grammar.

use fastrand::Rng;
use tavern_kit::sse::{Item, Parser};

/// An event's name, or `None` for a comment, and its text.
type Parsed = (Option<Vec<u8>>, Vec<u8>);

/// The items, and whether the stream stayed within the limit.
fn parse<'a>(reads: impl IntoIterator<Item = &'a [u8]>, limit: usize) -> (Vec<Parsed>, bool) {
    let (mut parser, mut items) = (Parser::new(limit), Vec::new());
    let mut keep = |item: Item<'_>| {
        items.push(match item {
            Item::Event { name, data } => (Some(name.to_vec()), data.to_vec()),
            Item::Comment(text) => (None, text.to_vec()),
        });
        Ok(())
    };
    let fed = reads.into_iter().try_for_each(|read| parser.feed(read, &mut keep));
    let fits = fed.and_then(|()| parser.finish(&mut keep)).is_ok();
    (items, fits)
}

fn by_the_grammar(stream: &str) -> Vec<Parsed> {
    let lines =
        stream.strip_prefix('\u{feff}').unwrap_or(stream).replace("\r\n", "\n").replace('\r', "\n") + "\n\n";
    let (mut items, mut name, mut data) = (Vec::new(), "", Vec::new());
    for line in lines.split('\n') {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            "" if line.is_empty() => {
                items.extend((!data.is_empty()).then(|| (Some(name.into()), data.join("\n").into())));
                (name, data) = ("", Vec::new());
            }
            "" => items.push((None, value.into())),
            "event" => name = value,
            "data" => data.push(value),
            _ => {}
        }
    }
    items
}

fn any_stream(random: &mut Rng) -> String {
    const PARTS: [&str; 20] = [
        "event: chunk\ndata: {\"chunk\":\"龙🐉\"}\n\n",
        "data: plain\n\n",
        "event: ",
        "event:",
        "data: ",
        "data:",
        "data",
        "id: 7",
        ": busy",
        ":",
        " ",
        "龙🐉",
        "\u{2028}",
        "\u{feff}",
        "a longer run of text",
        "\n",
        "\n",
        "\n\n",
        "\r",
        "\r\n",
    ];
    (0..random.usize(..40)).map(|_| PARTS[random.usize(..PARTS.len())]).collect()
}

/// Some of the reads are empty.
fn any_reads<'a>(mut bytes: &'a [u8], random: &mut Rng) -> Vec<&'a [u8]> {
    let (mut reads, longest) = (Vec::new(), 1 << random.usize(..8));
    while !bytes.is_empty() {
        reads.extend(bytes.split_off(..random.usize(..=longest).min(bytes.len())));
    }
    reads
}

#[test]
fn the_items_are_the_grammars_however_the_bytes_are_cut() {
    for seed in 0..3000 {
        let random = &mut Rng::with_seed(seed);
        let stream = any_stream(random);
        let expected = (by_the_grammar(&stream), true);
        assert_eq!(parse([stream.as_bytes()], usize::MAX), expected, "{stream:?}");
        for reads in [stream.as_bytes().chunks(1).collect(), any_reads(stream.as_bytes(), random)] {
            assert_eq!(parse(reads, usize::MAX), expected, "seed {seed}: {stream:?}");
        }
    }
}

#[test]
fn the_limit_strikes_at_the_same_item_however_the_bytes_are_cut() {
    for seed in 0..3000 {
        let random = &mut Rng::with_seed(seed);
        let (stream, limit) = (any_stream(random), random.usize(1..50));
        let cut = parse(any_reads(stream.as_bytes(), random), limit);
        assert_eq!(cut, parse([stream.as_bytes()], limit), "seed {seed}, limit {limit}: {stream:?}");
    }
}

/// Looking at the whole event again for each read would take hours.
#[test]
fn a_large_event_may_come_in_small_reads() {
    let text = "🐉".repeat(1_250_000);
    let (items, _) = parse(format!("data: {text}\r\n\r\n").as_bytes().chunks(7), 16 << 20);
    assert!(items == [(Some(Vec::new()), text.into_bytes())]);
}

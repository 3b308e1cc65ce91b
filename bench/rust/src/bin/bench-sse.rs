//! The SSE parser beside `eventsource-stream` and `sse-stream`.

use std::{convert::Infallible, time::Instant};

use bytes::Bytes;
use eventsource_stream::Eventsource;
use futures_util::{FutureExt, Stream, StreamExt, future::ready, stream};
use tavern_kit::sse;

const EVENTS: usize = 50_000;
const RUNS: usize = 15;
const PARSERS: [fn(&[Bytes]) -> usize; 3] = [own, eventsource_stream, sse_stream];

fn main() {
    println!("| 50,000 events | kit, ms | eventsource-stream | sse-stream | the faster peer ÷ kit |");
    println!("| --- | --- | --- | --- | --- |");
    for (language, words) in
        [("English", ["The", " rain", " has", " stopped."]), ("Chinese", ["雨", "还", "没有", "停。"])]
    {
        let events = words
            .iter()
            .cycle()
            .take(EVENTS)
            .map(|word| format!("event: chunk\ndata: {{\"chunk\":\"{word}\"}}\n\n"));
        let events: Vec<Bytes> = events.map(Into::into).collect();
        let large: Vec<_> = events.concat().chunks(16 << 10).map(Bytes::copy_from_slice).collect();
        for (cut, reads) in [("16 KiB a read", large), ("one a read", events)] {
            let [own, first, second] = medians(&reads);
            println!(
                "| {language}, {cut} | {own:.2} | {first:.2} | {second:.2} | {:.1} |",
                first.min(second) / own
            );
        }
    }
}

fn medians(reads: &[Bytes]) -> [f64; 3] {
    let (expected, mut times) = (own(reads), [const { Vec::new() }; 3]);
    for _ in 0..RUNS {
        for (parse, times) in PARSERS.iter().zip(&mut times) {
            let began = Instant::now();
            assert_eq!(parse(reads), expected, "the parsers disagree");
            times.push(began.elapsed());
        }
    }
    times.map(|mut times| times.select_nth_unstable(RUNS / 2).1.as_secs_f64() * 1000.0)
}

/// Each gives the length of all the names and data. Ours gives bytes, so this checks their UTF-8 as the others do.
fn own(reads: &[Bytes]) -> usize {
    let (mut parser, mut length) = (sse::Parser::new(usize::MAX), 0);
    for read in reads {
        let count = |item: sse::Item<'_>| {
            if let sse::Item::Event { name, data } = item {
                length +=
                    [name, data].map(|part| str::from_utf8(part).expect("text").len()).iter().sum::<usize>();
            }
            Ok(())
        };
        parser.feed(read, count).expect("a stream");
    }
    length
}

fn eventsource_stream(reads: &[Bytes]) -> usize {
    sum(source(reads)
        .eventsource()
        .map(|event| event.map_or(0, |event| event.event.len() + event.data.len())))
}

fn sse_stream(reads: &[Bytes]) -> usize {
    let length = |event: sse_stream::Sse| event.event.iter().chain(&event.data).map(String::len).sum();
    sum(sse_stream::SseStream::from_bytes_stream(source(reads)).map(|event| event.map_or(0, length)))
}

fn source(reads: &[Bytes]) -> impl Stream<Item = Result<Bytes, Infallible>> {
    stream::iter(reads.iter().cloned().map(Ok))
}

fn sum(lengths: impl Stream<Item = usize>) -> usize {
    lengths.fold(0, |sum, length| ready(sum + length)).now_or_never().expect("nothing waits")
}

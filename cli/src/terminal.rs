//! Writing to the terminal. Cards, models and servers are strangers, so all that they say goes through
//! [`harmless`].

use std::{
    fmt::Display,
    io::{self, Write},
};

use console::{Style, Term, measure_text_width, style};

/// `text` without the control characters that would move the cursor, retitle the window or reach the
/// clipboard. It works a character at a time, so it does not matter where a stream was cut.
pub fn harmless(text: &str) -> String {
    let shown = |character: char| match character {
        '\n' | '\t' => Some(character),
        '\r' => None,
        _ if character.is_control() => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(character),
    };
    text.chars().filter_map(shown).collect()
}

/// As [`harmless`], for a name or a message that must not pose as further lines.
pub fn one_line(text: impl Display) -> String {
    harmless(&text.to_string().replace(['\n', '\t'], " "))
}

/// Something for the user that is not part of the output.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", style(one_line(text)).for_stderr().dim());
}

pub fn error(text: impl Display) {
    let _ = writeln!(io::stderr(), "{} {}", style("error:").for_stderr().red().bold(), one_line(text));
}

/// Each Ctrl-C from now on. `tokio::signal::ctrl_c` would miss one that comes between two waits.
#[cfg(unix)]
pub fn interrupts() -> io::Result<tokio::signal::unix::Signal> {
    tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())
}

#[cfg(windows)]
pub use tokio::signal::windows::ctrl_c as interrupts;

/// Prints a text that arrives in pieces. On a terminal it breaks lines between words and sets `*actions*`
/// apart; elsewhere it is written as it comes.
pub struct Prose<W> {
    out: W,
    width: Option<usize>,
    column: usize,
    /// The blanks before `word`, which a line break replaces.
    gap: usize,
    /// Held back until it is whole, since only then is it known whether it fits.
    word: String,
    in_action: bool,
}

impl Prose<io::Stdout> {
    pub fn stdout() -> Self {
        const WIDEST_READABLE: usize = 100;
        let columns = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
        Self::new(io::stdout(), columns.map(|columns| columns.min(WIDEST_READABLE)))
    }
}

impl<W: Write> Prose<W> {
    pub fn new(out: W, width: Option<usize>) -> Self {
        Self { out, width, column: 0, gap: 0, word: String::new(), in_action: false }
    }

    pub fn push(&mut self, piece: &str) -> io::Result<()> {
        let piece = harmless(piece);
        if let Some(width) = self.width {
            piece.chars().try_for_each(|character| self.push_wrapped(character, width))?;
        } else if !piece.is_empty() {
            self.out.write_all(piece.as_bytes())?;
            self.column = usize::from(!piece.ends_with('\n'));
        }
        self.out.flush()
    }

    pub fn end_line(&mut self) -> io::Result<()> {
        if self.column > 0 || !self.word.is_empty() { self.push("\n") } else { Ok(()) }
    }

    fn push_wrapped(&mut self, character: char, width: usize) -> io::Result<()> {
        match character {
            '\n' => {
                self.end_word(width)?;
                (self.column, self.gap, self.in_action) = (0, 0, false);
                writeln!(self.out)
            }
            ' ' | '\t' => {
                self.end_word(width)?;
                self.gap += if character == '\t' { 4 } else { 1 };
                Ok(())
            }
            _ => {
                // Chinese and Japanese have no blanks, and a line can break before any of their letters.
                let is_wide = measure_text_width(character.encode_utf8(&mut [0; 4])) > 1;
                if (is_wide && character.is_alphabetic() && self.word != "*") || self.word.len() > 4 * width {
                    self.end_word(width)?;
                }
                self.word.push(character);
                Ok(())
            }
        }
    }

    fn end_word(&mut self, width: usize) -> io::Result<()> {
        if self.word.is_empty() {
            return Ok(());
        }
        let word = std::mem::take(&mut self.word);
        let (mut gap, length) = (std::mem::take(&mut self.gap), measure_text_width(&word));
        if self.column > 0 && self.column + gap + length > width {
            writeln!(self.out)?;
            (self.column, gap) = (0, 0);
        }
        self.column += gap + length;

        // A star that stands alone is a bullet or a sum.
        let stars = if word == "*" && !self.in_action { 0 } else { word.matches('*').count() };
        let look = if self.in_action || stars > 0 { Style::new().italic().cyan() } else { Style::new() };
        self.in_action ^= stars % 2 == 1;
        write!(self.out, "{}{}", " ".repeat(gap), look.apply_to(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(text: &str, width: usize) -> String {
        let mut out = Vec::new();
        let mut prose = Prose::new(&mut out, Some(width));
        text.chars().for_each(|character| prose.push(&character.to_string()).unwrap());
        prose.end_line().unwrap();
        console::strip_ansi_codes(std::str::from_utf8(&out).unwrap()).into_owned()
    }

    #[test]
    fn lines_break_between_words() {
        assert_eq!(
            wrapped("*She waves.* Come in\r\n\n  and sit", 12),
            "*She waves.*\nCome in\n\n  and sit\n"
        );
    }

    #[test]
    fn chinese_breaks_between_letters_and_not_before_punctuation() {
        assert_eq!(wrapped("欢迎光临，请坐。", 8), "欢迎光\n临，请\n坐。\n");
    }
}

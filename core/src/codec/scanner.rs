//! JSON's grammar: finds and checks values without building them.

use super::{Mismatch, Problem};

type Scanned<T> = Result<T, Mismatch>;

#[derive(Clone)]
pub(crate) struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    depth: usize,
    max_depth: usize,
    /// Whether a `\uD…` escape has gone by, which may be half a surrogate pair.
    pub saw_surrogate: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8], max_depth: usize) -> Self {
        let at = if bytes.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 };
        Self { bytes, at, depth: 0, max_depth, saw_surrogate: false }
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.bytes.get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                byte => return byte.copied().unwrap_or(0),
            }
        }
    }

    pub fn end(&mut self) -> Scanned<()> {
        self.peek();
        if self.at == self.bytes.len() { Ok(()) } else { Err(self.syntax_error()) }
    }

    /// Steps into the object or list that `peek` has found, and says whether it holds anything.
    #[inline(always)]
    pub fn open(&mut self, closer: u8) -> Scanned<bool> {
        if self.depth == self.max_depth {
            return Err(Problem::TooDeep(self.max_depth).into());
        }
        self.at += 1;
        self.depth += 1;
        Ok(!self.close(closer))
    }

    /// After a member or an item: says whether another follows.
    #[inline(always)]
    pub fn more(&mut self, closer: u8) -> Scanned<bool> {
        if self.close(closer) { Ok(false) } else { self.expect(b',').map(|()| true) }
    }

    /// A member's key with its quotes, leaving the scanner at its value.
    #[inline(always)]
    pub fn key(&mut self) -> Scanned<&'a [u8]> {
        if self.peek() != b'"' {
            return Err(self.syntax_error());
        }
        let key = self.string()?;
        self.expect(b':').map(|()| key)
    }

    /// The text of the next value, whatever it is.
    pub fn value(&mut self) -> Scanned<&'a [u8]> {
        let first = self.peek();
        let start = self.at;
        match first {
            b'"' => return self.string(),
            b'{' | b'[' => {
                let closer = if first == b'{' { b'}' } else { b']' };
                let mut more = self.open(closer)?;
                while more {
                    if first == b'{' {
                        self.key()?;
                    }
                    self.value()?;
                    more = self.more(closer)?;
                }
            }
            b't' => self.word(b"true")?,
            b'f' => self.word(b"false")?,
            b'n' => self.word(b"null")?,
            _ => self.number()?,
        }
        Ok(&self.bytes[start..self.at])
    }

    #[inline(always)]
    fn string(&mut self) -> Scanned<&'a [u8]> {
        let (bytes, start) = (self.bytes, self.at);
        let mut at = start + 1;
        loop {
            while let Some(word) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
                let stops = string_stops(u64::from_le_bytes(*word));
                if stops != 0 {
                    at += stops.trailing_zeros() as usize / 8;
                    break;
                }
                at += 8;
            }
            self.at = at;
            at += match bytes.get(at) {
                Some(b'"') => break,
                Some(b'\\') => self.escape_length()?,
                Some(0..0x20) | None => return Err(self.syntax_error()),
                Some(_) => 1,
            };
        }
        self.at += 1;
        Ok(&bytes[start..self.at])
    }

    fn escape_length(&mut self) -> Scanned<usize> {
        match &self.bytes[self.at + 1..] {
            [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Ok(2),
            [b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) => {
                self.saw_surrogate |= a.eq_ignore_ascii_case(&b'd');
                Ok(6)
            }
            _ => Err(self.syntax_error()),
        }
    }

    fn number(&mut self) -> Scanned<()> {
        self.skip_one_of(b"-");
        if !self.skip_one_of(b"0") {
            self.digits()?;
        }
        if self.skip_one_of(b".") {
            self.digits()?;
        }
        if self.skip_one_of(b"eE") {
            self.skip_one_of(b"+-");
            self.digits()?;
        }
        Ok(())
    }

    fn digits(&mut self) -> Scanned<()> {
        let count = self.bytes[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count > 0 { Ok(()) } else { Err(self.syntax_error()) }
    }

    #[inline(always)]
    fn skip_one_of(&mut self, these: &[u8]) -> bool {
        let found = self.bytes.get(self.at).is_some_and(|byte| these.iter().any(|one| one == byte));
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn word(&mut self, word: &[u8]) -> Scanned<()> {
        if !self.bytes[self.at..].starts_with(word) {
            return Err(self.syntax_error());
        }
        self.at += word.len();
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self, closer: u8) -> bool {
        let closed = self.peek() == closer;
        self.at += usize::from(closed);
        self.depth -= usize::from(closed);
        closed
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Scanned<()> {
        if self.peek() != byte {
            return Err(self.syntax_error());
        }
        self.at += 1;
        Ok(())
    }

    #[cold]
    fn syntax_error(&self) -> Mismatch {
        Problem::Syntax(self.at).into()
    }
}

/// Tests eight bytes at once. The lowest set bit lies in the first quote, backslash or control character.
#[inline(always)]
fn string_stops(word: u64) -> u64 {
    const EACH_BYTE: u64 = u64::MAX / 0xFF;
    let below = |word: u64, bound: u64| word.wrapping_sub(EACH_BYTE * bound) & !word;
    let equal = |byte: u8| below(word ^ (EACH_BYTE * u64::from(byte)), 1);
    (below(word, 0x20) | equal(b'"') | equal(b'\\')) & (EACH_BYTE * 0x80)
}

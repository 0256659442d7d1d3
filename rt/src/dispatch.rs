//! Which generated function runs each fragment, and with what constants.
//!
//! Fragments that differ only in constants share a function, which reads those from a *row*. All of
//! this is data, so that the functions stay as they are when an edit renumbers the fragments.
//!
//! The bytes are words of 64 bits, and then the texts:
//!
//! | Word | Low half | High half |
//! | --- | --- | --- |
//! | 0 | how many entries are for the options | how many words there are |
//! | the entries by fragment, and at the end those for the options | the function | its row |
//! | after each of the latter | its fragment | |
//! | a text in a row | its offset | its length |

use alloc::vec::Vec;

use crate::memory::Stored;

/// The table of one machine.
#[derive(Debug)]
pub struct Dispatch(pub &'static [u8]);

/// A function, by its number among those of its kind, and where its constants start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// 0 stands for none.
    pub function: u32,
    /// The word of the first constant.
    pub row: u32,
}

impl Dispatch {
    #[inline]
    fn word(&self, at: u32) -> u64 {
        u64::from_le_bytes(self.0.as_chunks().0[at as usize])
    }

    #[inline]
    fn halves(&self, at: u32) -> (u32, u32) {
        let word = self.word(at);
        (word as u32, (word >> 32) as u32)
    }

    /// What runs for `fragment`.
    #[inline]
    pub fn entry(&self, fragment: u32) -> Entry {
        let (function, row) = self.halves(1 + fragment);
        Entry { function, row }
    }

    /// How many fragments have a test of the options.
    pub fn option_tests(&self) -> u32 {
        self.halves(0).0
    }

    /// One of those fragments, and its test.
    pub fn option_test(&self, index: u32) -> (usize, Entry) {
        let (count, words) = self.halves(0);
        let at = words - 2 * (count - index);
        let (function, row) = self.halves(at);
        (self.word(at + 1) as usize, Entry { function, row })
    }

    /// A constant that is no text. It is not inlined, since thousands of functions call it.
    #[inline(never)]
    pub fn constant<T: Stored>(&self, row: u32, column: u32) -> T {
        T::from_bits(self.word(row + column).into())
    }

    /// One that is.
    pub fn text(&self, row: u32, column: u32) -> &'static str {
        let (offset, length) = self.halves(row + column);
        let texts = &self.0[8 * self.halves(0).1 as usize..];
        str::from_utf8(&texts[offset as usize..][..length as usize])
            .expect("the generated tables are damaged: generate them again")
    }
}

/// Makes the bytes of a [`Dispatch`].
#[derive(Debug)]
pub struct Builder {
    words: Vec<u64>,
    option_tests: Vec<u64>,
    texts: Vec<u8>,
}

fn joined(low: usize, high: usize) -> u64 {
    low as u64 | (high as u64) << 32
}

impl Builder {
    /// A table for so many fragments, none of which has a function yet.
    pub fn new(fragments: usize) -> Builder {
        Builder {
            words: alloc::vec![0; 1 + fragments],
            option_tests: Vec::new(),
            texts: Vec::new(),
        }
    }

    /// The word that stands for `text` in a row.
    pub fn text(&mut self, text: &str) -> u64 {
        self.texts.extend(text.as_bytes());
        joined(self.texts.len() - text.len(), text.len())
    }

    /// Adds a row of constants, and gives its place.
    pub fn row(&mut self, constants: &[u64]) -> u32 {
        self.words.extend(constants);
        if constants.is_empty() { 0 } else { (self.words.len() - constants.len()) as u32 }
    }

    /// Says what runs for `fragment`.
    pub fn set_entry(&mut self, fragment: usize, entry: Entry) {
        self.words[1 + fragment] = joined(entry.function as usize, entry.row as usize);
    }

    /// Says what `fragment` asks of the options.
    pub fn add_option_test(&mut self, fragment: usize, entry: Entry) {
        let test = joined(entry.function as usize, entry.row as usize);
        self.option_tests.extend([test, fragment as u64]);
    }

    /// The bytes.
    pub fn finish(mut self) -> Vec<u8> {
        self.words.extend(&self.option_tests);
        self.words[0] = joined(self.option_tests.len() / 2, self.words.len());
        self.words.iter().flat_map(|word| word.to_le_bytes()).chain(self.texts).collect()
    }
}

#[test]
fn what_is_built_is_read_back() {
    let mut builder = Builder::new(2);
    let constants = [builder.text("añadir"), -5_i64 as u64, builder.text("")];
    let row = builder.row(&constants);
    builder.set_entry(1, Entry { function: 7, row });
    builder.add_option_test(1, Entry { function: 3, row: 0 });
    let table = Dispatch(builder.finish().leak());
    assert_eq!((table.entry(0).function, table.entry(1)), (0, Entry { function: 7, row }));
    assert_eq!(
        (table.text(row, 0), table.constant(row, 1), table.text(row, 2)),
        ("añadir", -5, "")
    );
    assert_eq!(
        (table.option_tests(), table.option_test(0)),
        (1, (1, Entry { function: 3, row: 0 }))
    );
}

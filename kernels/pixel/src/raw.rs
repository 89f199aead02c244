//! Raw data: payloads of the front-end drivers (FEDs), and the 32-bit words in them.

use vicugna::prelude::*;

/// The id of the first FED.
pub const FIRST_FED: u32 = 1200;
/// The number of ids, which have 12 bits.
pub const FED_IDS: u32 = 1 << 12;
/// The number of ids from the first FED's on.
pub const MAX_FEDS: usize = (FED_IDS - FIRST_FED) as usize;

const HEADER: u64 = 0x5;
const TRAILER: u64 = 0xa;
/// In a trailer: the checksum was wrong.
const CRC_FAILED: u64 = 1 << 2;
/// In a header, another header follows. In a trailer, another trailer precedes.
const MORE: u64 = 1 << 3;

/// What a FED sent for an event.
#[derive(Clone, Debug)]
pub struct Payload {
    /// The FED, counted from 0.
    pub sender: u16,
    /// One or more headers with the FED's id, words in pairs, and one or more trailers with the length.
    pub data: Vec<u64>,
}

impl Payload {
    /// That of a FED, counted from 0. An odd number of words is padded with a zero.
    pub fn new(fed: usize, words: &[u32]) -> Self {
        let pair =
            |pair: &[u32]| u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32;
        let header = HEADER << 60 | (u64::from(FIRST_FED) + fed as u64) << 8;
        let trailer = TRAILER << 60 | (words.len().div_ceil(2) as u64 + 2) << 32;
        let data = [header].into_iter().chain(words.chunks(2).map(pair)).chain([trailer]).collect();
        Self { sender: fed as u16, data }
    }

    /// Its headers, its pairs of words and its trailers, unless it is too short to have both ends.
    fn parts(&self) -> Option<[&[u64]; 3]> {
        let is_last = |mark: u64| move |word: &u64| word >> 60 != mark || word & MORE == 0;
        let start = self.data.iter().position(is_last(HEADER))? + 1;
        let end = self.data.iter().rposition(is_last(TRAILER))?;
        Some([&self.data[..start], self.data.get(start..end)?, &self.data[end..]])
    }

    /// The pairs of words.
    pub fn body(&self) -> &[u64] {
        self.parts().map_or(&[], |[_, body, _]| body)
    }

    /// The FED whose cabling applies to its words. There is none if its checksum was wrong.
    pub fn fed(&self) -> Option<u16> {
        self.data.last().filter(|trailer| *trailer & CRC_FAILED == 0).map(|_| self.sender)
    }

    /// Whether its checksum, and the marks, ids and lengths in its headers and trailers, are right.
    pub fn is_intact(&self) -> bool {
        let Some([headers, _, trailers]) = self.parts() else { return false };
        let id = u64::from(FIRST_FED) + u64::from(self.sender);
        let len = self.data.len() as u64;
        self.fed().is_some()
            && headers.iter().all(|header| header >> 60 == HEADER && header >> 8 & 0xfff == id)
            && trailers.iter().all(|end| end >> 60 == TRAILER && end >> 32 & 0xff_ffff == len)
    }
}

/// How a word names a pixel. The lowest 8 bits are always its ADC count, and a word of zeros is padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// CMS's: 6 bits of link, 5 of read-out chip, and 13 for a pixel in that.
    Cms,
    /// For modules of up to 512 rows and 2,048 columns: 4 bits of link, 9 of row and 11 of column.
    Wide,
}

/// The rows and the columns of one of CMS's read-out chips.
pub const CHIP: [u32; 2] = [80, 52];
/// The links of one of CMS's FEDs, and the chips on a link. Both count from 1.
pub const LINKS: [u32; 2] = [48, 8];
/// The modules on a FED of the wide layout.
pub const WIDE_LINKS: u32 = 16;
/// The most rows and columns in that layout.
pub const WIDE_MODULE: [u32; 2] = [1 << 9, 1 << 11];

#[device]
fn bits(word: u32, first: u32, count: u32) -> u32 {
    word >> first & ((1 << count) - 1)
}

/// The entry of the cabling table that one of CMS's words is from. An error word has none, as its
/// chip is from 25 to 31.
#[device]
pub fn cms_chip(fed: u32, word: u32) -> Option<usize> {
    let (link, chip) = (bits(word, 26, 6), bits(word, 21, 5));
    let is_known = (1..=LINKS[0]).contains(&link) && (1..=LINKS[1]).contains(&chip);
    is_known.then(|| ((fed * LINKS[0] + link - 1) * LINKS[1] + chip - 1) as usize)
}

/// Its row and column in that chip. The innermost layer states them plainly, and the others count
/// up a double column.
#[device]
pub fn cms_pixel(word: u32, is_plain: bool) -> Option<[u32; 2]> {
    let (double, place) = (bits(word, 16, 5), bits(word, 8, 8));
    let (row, column) = if is_plain {
        (bits(word, 8, 7), bits(word, 15, 6))
    } else {
        (CHIP[0].wrapping_sub(place / 2), 2 * double + place % 2)
    };
    (row < CHIP[0] && column < CHIP[1]).then_some([row, column])
}

/// The FED and the word for a pixel of the chip with this entry in the cabling table.
pub fn cms_word(entry: u32, [row, column]: [u32; 2], is_plain: bool, adc: u8) -> (usize, u32) {
    let (fed, link, chip) =
        (entry / LINKS[1] / LINKS[0], entry / LINKS[1] % LINKS[0], entry % LINKS[1]);
    let pixel = match is_plain {
        true => column << 7 | row,
        false => (column / 2) << 8 | (2 * (CHIP[0] - row) + column % 2),
    };
    (fed as usize, (link + 1) << 26 | (chip + 1) << 21 | pixel << 8 | u32::from(adc))
}

/// The entry of the cabling table, and the row and column, of a word of the wide layout.
#[device]
pub fn wide_pixel(fed: u32, word: u32) -> (usize, [u32; 2]) {
    ((fed * WIDE_LINKS + bits(word, 28, 4)) as usize, [bits(word, 19, 9), bits(word, 8, 11)])
}

/// The reverse, for an `adc` above zero.
pub fn wide_word(entry: u32, [row, column]: [u32; 2], adc: u8) -> (usize, u32) {
    (
        (entry / WIDE_LINKS) as usize,
        (entry % WIDE_LINKS) << 28 | row << 19 | column << 8 | u32::from(adc),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_payload_can_have_several_headers_and_trailers() {
        let header = HEADER << 60 | 1203 << 8;
        let trailer = TRAILER << 60 | 7 << 32;
        // The words of the body look like a further header and trailer.
        let body = [header | MORE, trailer | MORE];
        let data = [&[header | MORE, header | MORE, header], &body[..], &[trailer, trailer | MORE]];
        let payload = Payload { sender: 3, data: data.concat() };
        assert_eq!(payload.body(), body);
        assert!(payload.is_intact());
        assert!(!Payload { sender: 4, ..payload }.is_intact());

        for data in [vec![], vec![header], vec![header | MORE; 3], vec![header, trailer | MORE]] {
            let payload = Payload { sender: 3, data };
            assert!(payload.body().is_empty() && !payload.is_intact());
        }
    }

    #[test]
    fn words_have_the_fields_of_cms() {
        // Link 3, chip 2, double column 5, pixel 7 and 200 counts.
        let word = 3 << 26 | 2 << 21 | 5 << 16 | 7 << 8 | 200;
        assert_eq!((cms_chip(1, word), cms_pixel(word, false)), (Some(384 + 17), Some([77, 11])));
        assert_eq!(cms_word(384 + 17, [77, 11], false, 200), (1, word));
        assert_eq!(cms_pixel(cms_word(0, [79, 51], true, 1).1, true), Some([79, 51]));
        for pixel in [26 << 16 | 2 << 8, 1 << 8, 162 << 8] {
            assert_eq!(cms_pixel(pixel, false), None);
        }
        assert_eq!([cms_chip(0, 1 << 26 | 29 << 21), cms_chip(0, 1 << 21)], [None; 2]);
    }
}

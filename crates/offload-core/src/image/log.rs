//! The log that kernels print to.

use super::{KernelTable, Piece, message};

/// The layout of the variable that kernels print to, in 64-bit words.
///
/// A program that prints has it among its [globals](KernelTable::globals). Word 0 counts the words
/// that threads have claimed, and word 1 the lines that found no room. Both start at 0. Then come
/// the lines: an index into [`KernelTable::print_sites`], and that message's values. A line is
/// written if it starts within [`CAPACITY`](Self::CAPACITY), and the variable has room for it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Log;

impl Log {
    /// The variable's name in the table, which no source can spell.
    pub const NAME: &str = "<log>";
    /// The words before the first line.
    pub const HEADER: usize = 2;
    /// The words at which a line may start.
    pub const CAPACITY: usize = 1 << 17;

    /// How many words a message's values take.
    pub fn words_of(message: &[Piece]) -> usize {
        message::words_of(message)
    }

    /// The text in a copy of the log, each line with its line feed.
    pub fn read(table: &KernelTable, words: &[u64]) -> String {
        let Some((&[claimed, dropped], lines)) = words.split_first_chunk() else {
            return String::new();
        };
        let (mut text, mut at) = (String::new(), 0);
        while at < Self::CAPACITY.min(claimed as usize)
            && let Some([site, values @ ..]) = lines.get(at..)
            && let Some(message) = table.print_sites.get(*site as usize)
        {
            text += &message::format(message, values);
            text.extend((!matches!(message.last(), Some(Piece::Printf(_)))).then_some('\n'));
            at += 1 + message::words_of(message);
        }
        if dropped > 0 {
            text += &format!("[{dropped} more lines did not fit in the kernel's log]\n");
        }
        text
    }
}

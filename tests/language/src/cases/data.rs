//! Private arrays, structs and constants.

use super::mix;

cases!(
    counting,
    sorting,
    stack,
    structs,
    copies,
    views,
    constants,
    either_array,
    table_of_references
);

/// An array of pseudo-random words.
fn words<const N: usize>(number: u64) -> [u32; N] {
    std::array::from_fn(|at| mix(number, at as u64) as u32)
}

fn digest(words: &[u32]) -> u64 {
    words.iter().fold(0, |digest, &word| mix(digest, word.into()))
}

fn counting(number: u64, table: &[u32]) -> u64 {
    let mut counts = [0u16; 100];
    for &entry in &table[..number as usize % 64] {
        counts[(u64::from(entry) ^ number) as usize % 100] += 1;
    }
    counts.iter().fold(0, |digest, &count| mix(digest, count.into()))
}

fn sorting(number: u64, _: &[u32]) -> u64 {
    let mut words = words::<12>(number);
    words.sort_unstable();
    let found = words.binary_search(&(number as u32)).unwrap_or_else(|at| at);
    mix(digest(&words), found as u64)
}

fn stack(number: u64, _: &[u32]) -> u64 {
    let (mut stack, mut len, mut digest) = ([(0u64, 0u8); 16], 1, 0);
    stack[0] = (number, (number % 5) as u8);
    while len > 0 {
        len -= 1;
        let (value, depth) = stack[len];
        digest = mix(digest, value);
        for side in (0..value % 3).filter(|_| depth > 0) {
            stack[len] = (mix(value, side), depth - 1);
            len += 1;
        }
    }
    digest
}

fn structs(number: u64, _: &[u32]) -> u64 {
    #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
    struct Body {
        alive: bool,
        position: [f32; 3],
        id: u64,
        tag: i8,
    }
    fn moved(mut body: Body, by: f32) -> Body {
        body.position = body.position.map(|p| p * 0.5 + by);
        Body { alive: !body.alive, tag: body.tag.wrapping_sub(77), ..body }
    }
    let mut bodies = [Body { id: number, ..Body::default() }; 5];
    for turn in 0..number % 11 {
        let (from, to) = ((number >> turn) as usize % 5, turn as usize % 5);
        bodies[to] = moved(bodies[from], turn as f32);
        bodies.swap(from, 4 - to);
    }
    let each = |b: &Body| {
        mix(b.id ^ b.tag as u64, u64::from(b.position[1].to_bits()) + u64::from(b.alive))
    };
    mix(bodies.iter().map(each).fold(0, mix), u64::from(bodies[0] < bodies[1]))
}

fn copies(number: u64, table: &[u32]) -> u64 {
    let (mut words, len) = (words::<48>(number), number as usize % 20);
    words[3..][..len].copy_from_slice(&table[(number >> 8) as usize % 100..][..len]);
    words.copy_within(len..len + 9, (number >> 16) as usize % 30);
    words[30..30 + len / 2].fill(0);
    words[..len].reverse();
    mix(digest(&words), u64::from(words[4..8] == words[len..len + 4]))
}

fn views(number: u64, table: &[u32]) -> u64 {
    let mut words = words::<8>(number);
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
    bytes[number as usize % 32] = 0xab;
    let at = (number >> 5) as usize % 24;
    let unaligned = u64::from_be_bytes(bytes[at..at + 8].try_into().unwrap());
    let shared: &[u8] = bytemuck::cast_slice(table);
    let order = bytes[..at].cmp(&shared[..5]);
    mix(mix(unaligned, order as u64), digest(&words) ^ u64::from(shared[at * 3]))
}

fn constants(number: u64, _: &[u32]) -> u64 {
    const SQUARES: [u16; 64] = {
        let (mut squares, mut n) = ([0; 64], 0);
        while n < 64 {
            squares[n] = (n * n) as u16;
            n += 1;
        }
        squares
    };
    static ROWS: [&[i128]; 3] = [&[-1], &[i128::MAX, 5, -7], &[]];
    let wide = ROWS[number as usize % 3].iter().fold(0, |all, entry| all ^ entry);
    mix(SQUARES[(number >> 3) as usize % 64].into(), (wide >> (number % 100)) as u64)
}

fn either_array(number: u64, table: &[u32]) -> u64 {
    let (mut left, mut right) = (words::<6>(number), words::<9>(!number));
    let chosen: &mut [u32] = if number & 4 == 0 { &mut left } else { &mut right };
    chosen[number as usize % 6] = 1;
    let read = [&left[..], &right, &table[..7]][number as usize % 3];
    mix(digest(read), digest(&left))
}

fn table_of_references(number: u64, table: &[u32]) -> u64 {
    let (low, view) = (number as u32, &table[number as usize % 5..]);
    let (high, whole) = ((number >> 32) as u32, table);
    let rows = [(&low, &view, 2u32), (&high, &whole, 3)];
    let (value, slice, weight) = rows[table[0] as usize % 2];
    mix(
        value.wrapping_mul(weight).into(),
        (slice.len() + number.wrapping_pow(low % 9) as usize % 7) as u64,
    )
}

// Nearly all of its time is in sieve::count_primes.
mod sieve {
    #[inline(never)]
    pub fn count_primes(limit: u64) -> usize {
        (2..limit).filter(|n| (2..*n).take_while(|d| d * d <= *n).all(|d| n % d != 0)).count()
    }
}

fn main() {
    let limit = std::env::args().nth(1).map_or(2_000_000, |text| text.parse().unwrap());
    std::process::exit((sieve::count_primes(limit) == 0) as i32);
}

// Nearly all of its time is in sieve::count_primes.
mod sieve {
    #[inline(never)]
    pub fn count_primes(limit: u64) -> usize {
        let mut count = 0;
        for n in 2..limit {
            count += (2..n).take_while(|d| d * d <= n).all(|d| n % d != 0) as usize;
        }
        count
    }
}

fn main() {
    let limit = std::env::args().nth(1).map_or(2_000_000, |text| text.parse().unwrap());
    std::process::exit((sieve::count_primes(limit) == 0) as i32);
}

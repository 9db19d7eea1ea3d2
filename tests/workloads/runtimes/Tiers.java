// `outer` spends its time in `inner`, which the compiler inlines. Then `rest` sleeps.
public class Tiers {
    static volatile long sink;

    static long inner(long x) {
        for (int i = 0; i < 50; i++) x = x * x + Long.rotateLeft(x, i) + sink;
        return x;
    }

    static void outer(int[] rounds, String unused) {
        for (int i = 0; i < rounds[0]; i++) sink = inner(i);
    }

    static void rest() throws InterruptedException {
        Thread.sleep(400);
    }

    public static void main(String[] args) throws InterruptedException {
        System.out.println("ready");
        for (long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000; System.nanoTime() < end; )
            outer(new int[] {1000}, "");
        rest();
    }
}

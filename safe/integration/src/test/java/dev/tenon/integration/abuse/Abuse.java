package dev.tenon.integration.abuse;

import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.Footprint;
import dev.tenon.testing.Soak;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs trials on every model of a corpus directory, announcing each first, so that the parent knows which one ended the process
 * and can start again after it.
 */
final class Abuse {
    static final Duration TIMEOUT = Duration.ofMillis(Soak.rounds(100, 500));
    static final String TRYING = "trying ";
    static final String FAULT = "fault ";
    static final String ACCEPTED = "accepted";

    private static final Duration MAX_TIME = Duration.ofSeconds(120);
    private static final long MAX_RSS = 3L << 30;
    /** The short form takes one in this many hostile inputs. */
    private static final int SHORT_STRIDE = 5;

    enum Kind {
        DAMAGE,
        RESEALED_DAMAGE,
        HOSTILE_INPUTS
    }

    private final int skipped;
    private int number;
    private volatile long started = System.nanoTime();

    private Abuse(int skipped) {
        this.skipped = skipped;
    }

    /** Takes a corpus directory, a {@link Kind}, and the number of trials to skip. */
    public static void main(String[] arguments) throws Exception {
        Kind kind = Kind.valueOf(arguments[1]);
        Abuse abuse = new Abuse(Integer.parseInt(arguments[2]));
        Thread watchdog = new Thread(abuse::watch);
        watchdog.setDaemon(true);
        watchdog.start();
        for (CorpusCase source : Corpus.cases(arguments[0])) {
            if (kind == Kind.HOSTILE_INPUTS) {
                try (HostileInputs inputs = new HostileInputs(source)) {
                    abuse.run(inputs.trials(), Soak.rounds(SHORT_STRIDE, 1));
                } catch (AssertionError | RuntimeException e) {
                    System.out.println(FAULT + source + " no longer works: " + e);
                }
            } else {
                abuse.run(Damage.of(source, kind == Kind.RESEALED_DAMAGE), 1);
            }
        }
    }

    private void run(List<Trial> trials, int stride) {
        for (int i = 0; i < trials.size(); i += stride) {
            if (number++ >= skipped) {
                run(trials.get(i));
            }
        }
    }

    private void run(Trial trial) {
        System.out.println(TRYING + trial.description());
        started = System.nanoTime();
        try {
            trial.action().run();
            System.out.println(ACCEPTED);
        } catch (TenonException | IllegalArgumentException refused) {
            if (refused.getMessage().contains("frame #")) {
                System.out.println(FAULT + trial.description() + ": C++ frames in the message");
            }
        } catch (Throwable e) {
            System.out.println(FAULT + trial.description() + ": " + e + " at "
                    + List.of(e.getStackTrace()).stream()
                            .filter(frame -> frame.getClassName().startsWith("dev.tenon"))
                            .findFirst());
        }
        // A call that timed out is still this trial's.
        while (Tenon.usage().callsInFlight() > 0) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    /** Ends a trial that would hang the test, or take the machine's memory. */
    private void watch() {
        while (true) {
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            boolean hangs = System.nanoTime() - started > MAX_TIME.toNanos();
            if (hangs || Footprint.now().rssBytes() > MAX_RSS) {
                System.err.println(hangs ? "It did not stop" : "It took over 3 GB");
                Runtime.getRuntime().halt(1);
            }
        }
    }
}

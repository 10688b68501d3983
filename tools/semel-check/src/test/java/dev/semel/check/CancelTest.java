package dev.semel.check;

import static dev.semel.check.Reports.finding;
import static dev.semel.check.Server.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.check.Server.Call;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A service under {@code /shop} that can cancel, with one planted fault. */
class CancelTest {
    enum Fault {
        NONE,
        NO_ROUTES,
        STATUS_ONLY,
        FORGETS,
        REFUSES_BUT_CHARGES,
        CANCELS_WHAT_RAN,
        LOOKS_THEN_MARKS,
        REFUSES_WITH_409
    }

    private static final int CANCELLED = 0;

    private final Map<String, Integer> keys = new ConcurrentHashMap<>();
    private final Map<String, CountDownLatch> lookers = new ConcurrentHashMap<>();
    private final AtomicInteger charges = new AtomicInteger();
    private volatile boolean racesHaveBegun;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NONE                | PASSED  | No race gave both
            NO_ROUTES           | SKIPPED | not offered
            STATUS_ONLY         | SKIPPED | not offered
            FORGETS             | FAILED  | A cancelled key took effect
            REFUSES_BUT_CHARGES | FAILED  | A cancelled key took effect
            CANCELS_WHAT_RAN    | FAILED  | had been carried out
            LOOKS_THEN_MARKS    | FAILED  | A cancelled key took effect
            REFUSES_WITH_409    | WARNING | key-cancelled
            """)
    void eachFaultIsFound(Fault fault, Verdict verdict, String reason) throws IOException {
        try (Server server = new Server(call -> answer(call, fault))) {
            Report report = IdempotencyCheck.builder(server.url("/shop/pay"))
                    .method("POST")
                    .effects(server.url("/count"))
                    .effectsLag(Duration.ofMillis(100))
                    .rounds(1)
                    .racers(2)
                    .build()
                    .run();

            assertThat(finding("cancel", report).verdict()).as("%s", report).isEqualTo(verdict);
            assertThat(finding("cancel", report).reason()).contains(reason);
            assertThat(server.calls)
                    .filteredOn(
                            call -> call.method().equals("POST") && !call.path().equals("/shop/pay"))
                    .allMatch(call -> fault != Fault.NO_ROUTES
                            && call.key().isEmpty()
                            && call.path().endsWith("/cancel?path=%2Fpay&method=POST&header=Idempotency-Key"));
        }
    }

    private String answer(Call call, Fault fault) throws InterruptedException {
        if (call.path().equals("/count")) {
            return reply(200, charges.toString());
        }
        if (call.path().startsWith("/shop/_semel/keys/") && fault != Fault.NO_ROUTES) {
            return call.method().equals("GET")
                    ? state("completed")
                    : cancel(call.path().split("/", -1)[4], fault);
        }
        return call.method().equals("POST") ? pay(call.key(), fault) : reply(404, "");
    }

    private String cancel(String key, Fault fault) throws InterruptedException {
        if (fault == Fault.STATUS_ONLY) {
            return reply(404, "");
        }
        if (fault == Fault.FORGETS || bothLook(key, fault)) {
            return state(keys.containsKey(key) && fault == Fault.FORGETS ? "completed" : "cancelled");
        }
        boolean ran = keys.computeIfAbsent(key, absent -> CANCELLED) != CANCELLED;
        racesHaveBegun |= ran;
        return state(ran && fault != Fault.CANCELS_WHAT_RAN ? "completed" : "cancelled");
    }

    private String pay(String key, Fault fault) throws InterruptedException {
        if (bothLook(key, fault)) {
            racesHaveBegun = false;
        }
        int charge = keys.computeIfAbsent(key, absent -> charges.incrementAndGet());
        if (charge != CANCELLED) {
            return reply(201, "{\"id\":" + charge + "}");
        }
        if (fault == Fault.REFUSES_BUT_CHARGES) {
            charges.incrementAndGet();
        }
        return reply(fault == Fault.REFUSES_WITH_409 ? 409 : 410, "{\"code\":\"key-cancelled\"}");
    }

    /** Holds the gap open in the race, which follows the cancellation of a used key. */
    private boolean bothLook(String key, Fault fault) throws InterruptedException {
        if (fault != Fault.LOOKS_THEN_MARKS || !racesHaveBegun) {
            return false;
        }
        CountDownLatch both = lookers.computeIfAbsent(key, any -> new CountDownLatch(2));
        both.countDown();
        both.await();
        return true;
    }

    private static String state(String state) {
        return reply(200, "{\"state\":\"" + state + "\"}");
    }
}

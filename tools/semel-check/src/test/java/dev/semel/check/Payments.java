package dev.semel.check;

import static dev.semel.check.Server.reply;

import dev.semel.check.Server.Call;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;

/** A payment service with correct idempotency keys, except for the one fault that is planted in it. */
final class Payments implements AutoCloseable {
    static final String BODY = "{\"customer_id\":7,\"amount\":100}";
    static final String ALICE = "Bearer alices-secret-token";
    static final String BOB = "Bearer bobs-secret-token";

    enum Fault {
        NONE,
        IGNORES_KEYS,
        CHARGES_AGAIN_BUT_REPLAYS,
        LOOKS_THEN_INSERTS,
        FORGETS_ON_HANG_UP,
        DROPS_WORK_ON_HANG_UP,
        STUCK_AFTER_HANG_UP,
        IGNORES_THE_BODY,
        KEYS_BY_BODY_TOO,
        KEYS_BY_BODY_ALONE,
        SHARES_KEYS_AMONG_USERS,
        TELLS_OTHER_USERS_THE_ID,
        CHARGES_ON_GET,
        REFUSES_RETRIES,
        CRASHES_IN_A_RACE,
        REFUSES_REUSE_WITH_400,
        REPLAYS_WITH_200
    }

    private record Entry(String user, String body, CompletableFuture<Integer> charge) {}

    final AtomicInteger charges = new AtomicInteger();
    final Server server;

    /** The response's body, given the request and the charge's number. It is made anew for a replay. */
    volatile BiFunction<Call, Integer, String> receipt =
            (call, n) -> "{\"id\":\"payment-" + n + "\",\"state\":\"paid\"}";

    volatile IntFunction<String> count = n -> reply(200, String.valueOf(n));

    /** Answers a payment before its key is looked at, unless it gives nothing. */
    volatile Function<Call, Optional<String>> gate = call -> Optional.empty();

    private final Fault fault;
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();
    private final Map<String, CountDownLatch> lookers = new ConcurrentHashMap<>();
    private final AtomicInteger arrivals = new AtomicInteger();

    Payments(Fault fault) throws IOException {
        this.fault = fault;
        server = new Server(this::answer);
    }

    /** A check by the answers alone. */
    IdempotencyCheck.Builder blindCheck() {
        return IdempotencyCheck.builder(server.url("/payments"))
                .header("Content-Type", "application/json")
                .header("Authorization", ALICE)
                .otherUserHeader("Authorization", BOB)
                .body(BODY)
                .rounds(2);
    }

    IdempotencyCheck.Builder check() {
        return blindCheck().effects(server.url("/count")).effectsLag(Duration.ofMillis(100));
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private String answer(Call call) throws Exception {
        if (!List.of(ALICE, BOB).contains(call.header("authorization"))) {
            return reply(401, "Who is " + call.header("authorization") + "?");
        }
        if (call.path().equals("/count")) {
            return count.apply(charges.get());
        }
        if (call.method().equals("GET") && fault == Fault.CHARGES_ON_GET) {
            charges.incrementAndGet();
        }
        if (!call.method().equals("POST")) {
            return reply(call.method().equals("OPTIONS") ? 200 : 405, "", "Allow: POST, OPTIONS");
        }
        Optional<String> stopped = gate.apply(call);
        return stopped.isPresent() ? stopped.get() : pay(call);
    }

    private String pay(Call call) throws Exception {
        String user = call.header("authorization");
        String id = switch (fault) {
            case IGNORES_KEYS -> UUID.randomUUID().toString();
            case KEYS_BY_BODY_TOO -> user + call.key() + call.body();
            case KEYS_BY_BODY_ALONE -> user + call.body();
            case SHARES_KEYS_AMONG_USERS, TELLS_OTHER_USERS_THE_ID -> call.key();
            default -> user + call.key();
        };
        Entry mine = new Entry(user, call.body(), new CompletableFuture<>());
        Entry earlier = fault == Fault.LOOKS_THEN_INSERTS ? lookThenInsert(id, mine) : entries.putIfAbsent(id, mine);
        if (earlier != null) {
            return answerDuplicate(call, earlier);
        }
        boolean hungUp = call.hangsUpWithin(fault.name().endsWith("HANG_UP") ? 400 : 30);
        if (hungUp && fault == Fault.STUCK_AFTER_HANG_UP) {
            return "";
        }
        int number = hungUp && fault == Fault.DROPS_WORK_ON_HANG_UP ? 0 : charges.incrementAndGet();
        if (hungUp && fault == Fault.FORGETS_ON_HANG_UP) {
            entries.remove(id);
        } else {
            mine.charge().complete(number);
        }
        return reply(201, receipt.apply(call, number));
    }

    /** The gap is held open for the first race, however slow the machine: that has the first key after the retries. */
    private Entry lookThenInsert(String id, Entry mine) throws InterruptedException {
        Entry earlier = entries.get(id);
        if (earlier == null) {
            if (arrivals.incrementAndGet() > 2 && entries.size() == 2) {
                CountDownLatch both = lookers.computeIfAbsent(id, any -> new CountDownLatch(2));
                both.countDown();
                both.await();
                entries.put(id, mine);
                return null;
            }
            return entries.putIfAbsent(id, mine);
        }
        return earlier;
    }

    private String answerDuplicate(Call call, Entry earlier) {
        if (!earlier.body().equals(call.body()) && fault != Fault.IGNORES_THE_BODY) {
            return reply(fault == Fault.REFUSES_REUSE_WITH_400 ? 400 : 422, "That key was for another request");
        }
        if (fault == Fault.CRASHES_IN_A_RACE && entries.size() == 3) {
            return reply(500, "Duplicate entry");
        }
        if (!earlier.charge().isDone() || (fault == Fault.REFUSES_RETRIES && entries.size() == 2)) {
            return reply(409, "Already seen");
        }
        String first = receipt.apply(call, earlier.charge().join());
        if (fault == Fault.TELLS_OTHER_USERS_THE_ID && !earlier.user().equals(call.header("authorization"))) {
            return reply(409, "{\"existing\":" + first + "}");
        }
        if (fault == Fault.CHARGES_AGAIN_BUT_REPLAYS) {
            charges.incrementAndGet();
        }
        return reply(fault == Fault.REPLAYS_WITH_200 ? 200 : 201, first);
    }
}

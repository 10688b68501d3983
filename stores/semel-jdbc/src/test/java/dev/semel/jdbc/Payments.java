package dev.semel.jdbc;

import static dev.semel.jdbc.Writes.eventually;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.TransactionalOperation;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** A node that charges once for each key, and counts the charges that it really makes. */
public final class Payments {
    public final Map<String, Integer> charges = new ConcurrentHashMap<>();
    public final Semel semel;
    public final Operation<String> leased;
    public final TransactionalOperation<String> transactional;

    public Payments(Sandbox sandbox, JdbcStore store) {
        semel = sandbox.own(
                Semel.builder(store).storeTimeout(Sandbox.LONG_TIMEOUT).build());
        leased = semel.operation("pay", Codec.string()).build();
        transactional = semel.transactional("book", Codec.string()).build();
    }

    public String pay(String key) {
        return leased.run(Call.of(key), attempt -> charge(key));
    }

    public String book(String key) {
        return transactional.run(Call.of(key), connection -> "booked " + key);
    }

    /** Retries until the call is answered, as a client would. */
    public String payInTheEnd(String key) {
        return eventually().ignoreExceptions().until(() -> pay(key), Objects::nonNull);
    }

    public String bookInTheEnd(String key) {
        return eventually().ignoreExceptions().until(() -> book(key), Objects::nonNull);
    }

    private String charge(String key) {
        return "charge " + charges.merge(key, 1, Integer::sum) + " of " + key;
    }
}

package dev.semel.bench.redis;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.bench.Workload;
import dev.semel.redis.RedisStore;

/** Semel on its defaults, with each key bound to a request of 200 bytes. */
final class LeasedCalls implements Client {

    private final RedisStore store;
    private final Semel semel;
    private final Operation<String> operation;

    LeasedCalls(String url, boolean lossy) {
        store = RedisStore.builder(url).allowLoss(lossy).build();
        semel = Semel.builder(store).build();
        operation = semel.operation("pay", Codec.string()).build();
    }

    @Override
    public void call(String key, String result) {
        operation.run(Call.of(key).payload(Workload.RESULT), attempt -> result);
    }

    @Override
    public void close() {
        semel.close();
        store.close();
    }
}

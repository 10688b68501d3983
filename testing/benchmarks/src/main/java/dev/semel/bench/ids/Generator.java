package dev.semel.bench.ids;

import cn.hutool.core.util.IdUtil;
import com.fasterxml.uuid.Generators;
import dev.semel.id.Sequence;
import dev.semel.id.Snowflake;
import dev.semel.id.Uuids;
import dev.semel.store.MemoryStore;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import me.ahoo.cosid.segment.SegmentChainId;
import me.ahoo.cosid.snowflake.MillisecondSnowflakeId;
import org.openjdk.jmh.infra.Blackhole;

/** The contenders. Each is opened in a JVM of its own, and ends with it. */
public enum Generator {
    SEQUENCE("Semel sequence"),
    COSID_SEGMENTS("CosId segment chain"),
    V7("Semel UUIDv7"),
    JUG_COUNTING("JUG v7, counting"),
    JUG_RANDOM("JUG v7, secure random"),
    SNOWFLAKE("Semel Snowflake"),
    SNOWFLAKE_TWO_SLOTS("Semel Snowflake, two slots"),
    COSID_SNOWFLAKE("CosId Snowflake"),
    HUTOOL_SNOWFLAKE("Hutool Snowflake");

    /** How many numbers both kinds of segment hold: the most that Semel takes by default. */
    static final long STEP = 10_000_000;

    private final String label;

    Generator(String label) {
        this.label = label;
    }

    String label() {
        return label;
    }

    /** Returns a function that generates one ID. */
    Consumer<Blackhole> open() {
        return switch (this) {
            case SEQUENCE ->
                numbers(Sequence.builder(MemoryStore.create(), "orders")
                        .segmentSize(STEP, STEP)
                        .build()::next);
            case COSID_SEGMENTS ->
                numbers(new SegmentChainId(
                        new CounterSegments(MemoryStore.create().counters()))::generate);
            case V7 -> objects(Uuids::v7);
            case JUG_COUNTING -> objects(Generators.timeBasedEpochGenerator()::generate);
            case JUG_RANDOM -> objects(Generators.timeBasedEpochRandomGenerator()::generate);
            case SNOWFLAKE -> numbers(Snowflake.builder(MemoryStore.create()).build()::next);
            case SNOWFLAKE_TWO_SLOTS ->
                numbers(Snowflake.builder(MemoryStore.create()).slots(2).build()::next);
            case COSID_SNOWFLAKE -> numbers(new MillisecondSnowflakeId(1)::generate);
            case HUTOOL_SNOWFLAKE -> numbers(IdUtil.getSnowflake(1, 1)::nextId);
        };
    }

    private static Consumer<Blackhole> numbers(LongSupplier next) {
        return sink -> sink.consume(next.getAsLong());
    }

    private static Consumer<Blackhole> objects(Supplier<?> next) {
        return sink -> sink.consume(next.get());
    }
}

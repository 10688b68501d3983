package dev.semel.bench.durable;

import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;

/** The input of a checkout. An item is about 100 bytes of JSON, and half of that is random. */
public record Cart(List<Item> items) {

    public record Item(String sku, String name, int quantity, long cents) {}

    static Cart of(int items) {
        Random random = new Random(items);
        return new Cart(Stream.generate(() -> new Item(
                        new UUID(random.nextLong(), random.nextLong()).toString(),
                        "Article " + random.nextInt(1_000_000),
                        1 + random.nextInt(9),
                        random.nextInt(100_000)))
                .limit(items)
                .toList());
    }
}

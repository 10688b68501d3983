package dev.semel.check.internal.checks;

import dev.semel.check.internal.http.Exchange;
import java.util.List;
import java.util.Optional;

/**
 * Requests that belong together, and the count of effects before and after them.
 *
 * @param counted false if there was no count to read, and then both are 0
 */
record Trial(List<Exchange> exchanges, boolean counted, long before, long after) {
    static Trial uncounted(Exchange... exchanges) {
        return new Trial(List.of(exchanges), false, 0, 0);
    }

    long growth() {
        return after - before;
    }

    Exchange first() {
        return exchanges.get(0);
    }

    Exchange last() {
        return exchanges.get(exchanges.size() - 1);
    }

    Optional<Exchange> firstSuccess() {
        return exchanges.stream().filter(Exchange::succeeded).findFirst();
    }
}

package dev.semel.spring.internal.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import org.junit.jupiter.api.Test;

class RejectionsTest {
    private final String key = Runs.newKey();

    static class Declined extends RuntimeException {
        Declined(String message) {
            super(message);
        }
    }

    static class NoFunds extends Declined {
        NoFunds(String message) {
            super(message);
        }
    }

    abstract static sealed class Unavailable extends RuntimeException {
        Unavailable(String message) {
            super(message);
        }
    }

    static final class SoldOut extends Unavailable {
        SoldOut() {
            super("sold out");
        }
    }

    static class Payments {
        @Idempotent(name = "pay", key = "#key", caller = "'ann'", rejections = Declined.class)
        void pay(String key) {
            throw new NoFunds("run " + Runs.count(key));
        }
    }

    static class Orders {
        @Idempotent(name = "order", key = "#key", caller = "'ann'", rejections = Unavailable.class)
        void order(String key) {
            Runs.count(key);
            throw new SoldOut();
        }
    }

    @Test
    void replaysTheSubclassThatTheWorkThrew() {
        Contexts.inMemory(Payments.class).run(context -> {
            for (int call = 0; call < 2; call++) {
                assertThatThrownBy(() -> context.getBean(Payments.class).pay(key))
                        .isExactlyInstanceOf(NoFunds.class)
                        .hasMessage("run 1");
            }
        });
    }

    @Test
    void takesAnAbstractClassForAllItsSubclasses() {
        Contexts.inMemory(Orders.class).run(context -> {
            for (int call = 0; call < 2; call++) {
                assertThatThrownBy(() -> context.getBean(Orders.class).order(key))
                        .isExactlyInstanceOf(SoldOut.class);
            }
            assertThat(Runs.of(key)).isOne();
        });
    }
}

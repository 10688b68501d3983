package dev.semel.shop;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.semel.spring.StringId;
import org.jspecify.annotations.Nullable;

/**
 * An order as it was when it was read.
 *
 * @param id a Snowflake ID, written as a string in JSON because JavaScript would round it
 * @param billed whether its checkout has begun, after which the order cannot be changed
 */
public record Order(
        @StringId long id,
        String customer,
        Product product,
        int quantity,
        State state,
        boolean billed,
        @Nullable String receipt,
        long version) {

    public enum State {
        UNPAID,
        PAID,
        DECLINED,
        SOLD_OUT,
        CANCELLED
    }

    @JsonProperty
    public long cents() {
        return product.cents * quantity;
    }

    boolean isOpen() {
        return state == State.UNPAID && !billed;
    }

    boolean awaitsPayment() {
        return state == State.UNPAID && billed;
    }
}

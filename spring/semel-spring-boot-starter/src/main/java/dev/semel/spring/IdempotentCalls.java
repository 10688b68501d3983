package dev.semel.spring;

/**
 * Reaches the calls of {@link Idempotent} methods by name and key, without running them. The starter provides this bean.
 *
 * <pre>{@code
 * State state = calls.of("checkout", key).status().state();
 * }</pre>
 */
@FunctionalInterface
public interface IdempotentCalls {

    /**
     * Names a call of the current caller and tenant. It need not have been made.
     *
     * @param name the method's {@link Idempotent#name}
     * @param key what its {@link Idempotent#key} gives for the call
     * @throws IllegalArgumentException if no method has that name, or it is a Kafka listener
     */
    IdempotentCall of(String name, String key);
}

package dev.semel.bench.redis;

/** One way to take a new key and then store a result under it. Thread-safe. */
interface Client extends AutoCloseable {

    /** Returns once the server has the result. */
    void call(String key, String result) throws Exception;

    @Override
    void close();
}

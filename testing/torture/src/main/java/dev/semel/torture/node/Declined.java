package dev.semel.torture.node;

/** The rejection that every operation declares. Its message is a number that no other rejection has. */
final class Declined extends RuntimeException {
    Declined(String number) {
        super(number, null, false, false);
    }
}

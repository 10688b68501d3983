package dev.semel.shop;

/** What the shop sells. */
public enum Product {
    HOUSE("House blend", "Cocoa and hazelnut, 250 g", 950),
    ESPRESSO("Espresso roast", "Dark and syrupy, 250 g", 1100),
    DECAF("Evening decaf", "Caramel and red apple, 250 g", 1025);

    public final String title;
    public final String description;
    public final long cents;

    Product(String title, String description, long cents) {
        this.title = title;
        this.description = description;
        this.cents = cents;
    }
}

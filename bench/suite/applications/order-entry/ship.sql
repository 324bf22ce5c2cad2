CALL ship_order();

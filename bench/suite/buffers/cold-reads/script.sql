SELECT sum(n) FROM parcels;

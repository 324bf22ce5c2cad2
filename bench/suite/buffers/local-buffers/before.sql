ALTER DATABASE postgres SET temp_buffers = 100;

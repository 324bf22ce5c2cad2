CALL load_share(:client_id, :clients, :target);

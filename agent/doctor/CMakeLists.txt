redtag_folder(doctor USES api PRIVATE mqtt)
